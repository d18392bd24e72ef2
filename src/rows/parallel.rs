//! The CPU device's two uses of rayon. They go through `dyn`, so that rayon is compiled once and not
//! for every operation, type and layout.

/// Runs two closures, perhaps at the same time.
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    fn both(a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        crate::device::outside_capture(|| rayon::join(a, b));
    }
    let (mut a, mut b, mut results) = (Some(a), Some(b), (None, None));
    both(&mut || results.0 = a.take().map(|a| a()), &mut || results.1 = b.take().map(|b| b()));
    results.0.zip(results.1).expect("both have run")
}

/// Takes some values, and the number of their first.
type Chunks<'a, T> = &'a (dyn Fn(usize, &mut [T]) + Sync);

/// Calls `each` with every `size` values, in parallel.
pub fn for_each_chunk<T: Send>(values: &mut [T], size: usize, each: Chunks<T>) {
    fn from<T: Send>(first: usize, values: &mut [T], size: usize, each: Chunks<T>) {
        if values.len() <= size {
            return each(first, values);
        }
        let middle = (values.len() / 2).next_multiple_of(size);
        let (left, right) = values.split_at_mut(middle);
        join(|| from(first, left, size, each), || from(first + middle, right, size, each));
    }
    from(0, values, size, each);
}
