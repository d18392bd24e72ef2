//! Indices and lengths, in whichever type and place the user holds them.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use crate::Result;
use crate::device::{Address, Buffer, Device, Element, Rectangle, Transfer, host_slice, twin};

/// No index or length is this large, so it stands for every negative one.
pub const INVALID: u64 = 1 << 63;

/// An integer type that can count rows and elements: `usize`, or any integer
/// [`Number`](crate::Number) but `u8`. That is a mask, and a mask must not pass for indices.
pub trait Index: Element + sealed::Index {}

/// A list of [`Index`] values: a slice, an array or a `Vec` on the host, or a vector on the device.
pub trait Indices: sealed::Indices {}

pub mod sealed {
    pub trait Index {
        const SIGNED: bool;

        fn widen(self) -> i128;
        fn wrap(wide: i128) -> Self;
    }

    pub trait Indices {
        fn list(&self) -> super::List<'_>;
    }
}

macro_rules! index {
    ($integer:ty) => {
        impl Index for $integer {}
        impl sealed::Index for $integer {
            const SIGNED: bool = <$integer>::MIN != 0;

            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }

            #[inline]
            fn wrap(wide: i128) -> Self {
                wide as Self
            }
        }
    };
}
index!(usize);

macro_rules! indices {
    (@u8 $class:ident) => {};
    (@$type:ident Signed) => { index!($type); };
    (@$type:ident Unsigned) => { index!($type); };
    (@$type:ident $float:ident) => {};
    ($($type:tt $variant:ident $class:tt $bits:literal,)*) => { $(indices!(@$type $class);)* };
}
for_each_dtype!(indices);

impl<L: sealed::Indices + ?Sized> Indices for L {}

impl<I: Index> sealed::Indices for [I] {
    fn list(&self) -> List<'_> {
        List {
            place: Place::Host(bytemuck::cast_slice(self)),
            len: self.len(),
            index_type: IndexType::of::<I>(),
        }
    }
}

impl<I: Index, const N: usize> sealed::Indices for [I; N] {
    fn list(&self) -> List<'_> {
        self[..].list()
    }
}

impl<I: Index> sealed::Indices for Vec<I> {
    fn list(&self) -> List<'_> {
        self[..].list()
    }
}

/// Borrowed integers of a type known at run time.
pub struct List<'a> {
    place: Place<'a>,
    len: usize,
    index_type: IndexType,
}

enum Place<'a> {
    Host(&'a [u8]),
    Device(&'a Device, Address),
}

twin! {
    "common/integers.cuh", "IndexType";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct IndexType {
        /// Zero if there is no list.
        bytes: u32,
        is_signed: u32,
    }
}

impl IndexType {
    pub fn of<I: Index>() -> Self {
        const { assert!(size_of::<I>() <= size_of::<u64>(), "kernels read no wider index") };
        Self { bytes: size_of::<I>() as u32, is_signed: I::SIGNED.into() }
    }

    pub fn bytes(self) -> usize {
        self.bytes as usize
    }

    /// Entry `i` of a list of this type.
    #[inline]
    pub fn read(self, list: &[u8], i: usize) -> i128 {
        fn at<I: Pod + Into<i128>>(list: &[u8], i: usize) -> i128 {
            pod_read_unaligned::<I>(&list[i * size_of::<I>()..][..size_of::<I>()]).into()
        }
        match (self.bytes, self.is_signed != 0) {
            (8, false) => at::<u64>(list, i),
            (8, true) => at::<i64>(list, i),
            (4, false) => at::<u32>(list, i),
            (4, true) => at::<i32>(list, i),
            (2, false) => at::<u16>(list, i),
            (2, true) => at::<i16>(list, i),
            (1, true) => at::<i8>(list, i),
            _ => unreachable!("no index has this type"),
        }
    }
}

impl<'a> List<'a> {
    /// # Safety
    /// `address` starts `len` values on `device` that live, unwritten, for `'a`.
    pub(crate) unsafe fn on_device<I: Index>(
        device: &'a Device,
        address: Address,
        len: usize,
    ) -> Self {
        Self { place: Place::Device(device, address), len, index_type: IndexType::of::<I>() }
    }

    /// The list where `device` can read it. A GPU gets a copy of a list on the host.
    pub(crate) fn on(self, device: &'a Device) -> Result<Integers<'a>> {
        let (address, upload) = match self.place {
            Place::Device(holder, address) => {
                device.expect_same(holder).map(|()| (address, None))?
            }
            Place::Host(bytes) if device.is_cuda() => {
                let upload = Buffer::from_slice(device, bytes)?;
                (upload.address(), Some(upload))
            }
            Place::Host(bytes) => (bytes.as_ptr().expose_provenance() as Address, None),
        };
        let raw = RawIntegers { index_type: self.index_type, values: address, first: 0, step: 0 };
        Ok(Integers { device, raw, len: self.len, _upload: upload })
    }
}

/// A list that one device can read, or a sequence.
pub struct Integers<'a> {
    device: &'a Device,
    raw: RawIntegers,
    len: usize,
    _upload: Option<Buffer>,
}

twin! {
    "common/integers.cuh", "Integers";
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    pub struct RawIntegers {
        index_type: IndexType,
        values: Address,
        first: u64,
        step: u64,
    }
}

impl<'a> Integers<'a> {
    /// `0, 1, 2` and so on.
    pub fn counting(device: &'a Device, len: usize) -> Self {
        Self::stepping(device, 1, len)
    }

    /// The multiples of `step`, from zero.
    pub fn stepping(device: &'a Device, step: usize, len: usize) -> Self {
        Self {
            device,
            raw: RawIntegers { step: step as u64, ..RawIntegers::default() },
            len,
            _upload: None,
        }
    }

    pub fn repeating(device: &'a Device, value: usize, len: usize) -> Self {
        let raw = RawIntegers { first: value as u64, ..RawIntegers::default() };
        Self { device, raw, len, _upload: None }
    }

    /// `len` of a buffer's `u64`s, from number `first` on.
    pub fn of_buffer(buffer: &'a Buffer, first: usize, len: usize) -> Self {
        assert!((first + len) * size_of::<u64>() <= buffer.bytes());
        let values = buffer.address() + (first * size_of::<u64>()) as Address;
        let raw = RawIntegers { index_type: IndexType::of::<u64>(), values, first: 0, step: 0 };
        Self { device: buffer.device(), raw, len, _upload: None }
    }

    /// # Safety
    /// `values` starts `len` of that type on `device` that live, unwritten, for `'a`.
    pub unsafe fn at(
        device: &'a Device,
        values: Address,
        len: usize,
        index_type: IndexType,
    ) -> Self {
        Self {
            device,
            raw: RawIntegers { index_type, values, first: 0, step: 0 },
            len,
            _upload: None,
        }
    }

    pub fn device(&self) -> &'a Device {
        self.device
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn raw(&self) -> RawIntegers {
        self.raw
    }

    /// Entry `i` on the CPU device. A negative one is at least [`INVALID`].
    #[inline]
    pub fn on_host(&self, i: usize) -> u64 {
        assert!(!self.device.is_cuda());
        let RawIntegers { index_type, values, first, step } = self.raw;
        if index_type.bytes() == 0 {
            return first + i as u64 * step;
        }
        // SAFETY: this is host memory, borrowed for `'a`, that holds `len` values of this type.
        index_type.read(unsafe { host_slice(values, self.len * index_type.bytes()) }, i) as u64
    }

    /// Entry `i` as the user wrote it, for an error message. Waits.
    pub fn fetch(&self, i: usize) -> Result<i128> {
        assert!(i < self.len);
        let RawIntegers { index_type, values, first, step } = self.raw;
        if index_type.bytes() == 0 {
            return Ok((first + i as u64 * step).into());
        }
        let (mut entry, bytes) = ([0; size_of::<u64>()], index_type.bytes());
        let from = values + (i * bytes) as Address;
        let one = Transfer::download(from, entry.as_mut_ptr(), Rectangle::line(bytes));
        // SAFETY: the list holds an entry there, and `entry` has room for any.
        unsafe { self.device.transfer(one)? };
        Ok(index_type.read(&entry, 0))
    }
}
