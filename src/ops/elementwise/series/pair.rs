//! Double-double arithmetic.

/// A value, and what rounding took off it.
#[derive(Clone, Copy)]
pub struct Pair(pub f64, pub f64);

impl Pair {
    /// Exact, if the first is the greater or is zero.
    #[inline(always)]
    pub fn sum(greater: f64, lesser: f64) -> Self {
        let sum = greater + lesser;
        Self(sum, lesser - (sum - greater))
    }

    #[inline(always)]
    pub fn product(a: f64, b: f64) -> Self {
        Self(a * b, a.mul_add(b, -(a * b)))
    }

    /// Its value must be the lesser, unless the other is zero.
    #[inline(always)]
    pub fn added_to(self, greater: f64) -> Self {
        Self::sum(greater, self.0).plus_small(self.1)
    }

    #[inline(always)]
    pub fn plus_small(self, small: f64) -> Self {
        Self(self.0, self.1 + small)
    }

    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        let Self(high, low) = Self::product(self.0, factor);
        Self(high, self.1.mul_add(factor, low))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let Self(high, low) = self.scaled(other.0);
        Self(high, self.0.mul_add(other.1, low))
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        let inverse = other.0.recip();
        let high = self.0 * inverse;
        let remainder = high.mul_add(-other.0, self.0) + high.mul_add(-other.1, self.1);
        Self(high, remainder * inverse)
    }

    /// The same number, whose second part is again below the first's last bit.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        Self::sum(self.0, self.1)
    }

    #[inline(always)]
    pub fn rounded(self) -> f64 {
        self.0 + self.1
    }
}
