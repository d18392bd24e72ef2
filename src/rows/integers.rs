//! Indices and lengths, in whichever type and place the user holds them.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::device::{Address, Buffer, Device, Element, Rectangle, Transfer, host_slice};

/// No index or length is this large, so it stands for every negative one.
pub const INVALID: u64 = 1 << 63;

/// An integer type that can count rows and elements: `usize`, `u32`, `u64`, `i32` or `i64`.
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
    ($($integer:ty),*) => {$(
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
    )*};
}
index!(usize, u32, u64, i32, i64);

impl<L: sealed::Indices + ?Sized> Indices for L {}

impl<I: Index> sealed::Indices for [I] {
    fn list(&self) -> List<'_> {
        List {
            place: Place::Host(bytemuck::cast_slice(self)),
            len: self.len(),
            kind: Kind::of::<I>(),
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
    kind: Kind,
}

enum Place<'a> {
    Host(&'a [u8]),
    Device(&'a Device, Address),
}

#[derive(Clone, Copy)]
enum Kind {
    Sequence { first: u64, step: u64 },
    U32,
    I32,
    U64,
    I64,
}

impl Kind {
    fn of<I: Index>() -> Self {
        match (size_of::<I>(), I::SIGNED) {
            (4, false) => Self::U32,
            (4, true) => Self::I32,
            (_, false) => Self::U64,
            (_, true) => Self::I64,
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
        Self { place: Place::Device(device, address), len, kind: Kind::of::<I>() }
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
        Ok(Integers { device, kind: self.kind, address, len: self.len, _upload: upload })
    }
}

/// Integers that one device can read. The twin of `kernels/common/integers.cuh`.
pub struct Integers<'a> {
    device: &'a Device,
    kind: Kind,
    address: Address,
    len: usize,
    _upload: Option<Buffer>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RawIntegers {
    kind: u64,
    values: Address,
    first: u64,
    step: u64,
}

impl<'a> Integers<'a> {
    /// `0, 1, 2` and so on.
    pub fn counting(device: &'a Device, len: usize) -> Self {
        Self { device, kind: Kind::Sequence { first: 0, step: 1 }, address: 0, len, _upload: None }
    }

    pub fn repeating(device: &'a Device, value: usize, len: usize) -> Self {
        Self {
            kind: Kind::Sequence { first: value as u64, step: 0 },
            ..Self::counting(device, len)
        }
    }

    /// `len` of a buffer's `u64`s, from number `first` on.
    pub fn of_buffer(buffer: &'a Buffer, first: usize, len: usize) -> Self {
        assert!((first + len) * size_of::<u64>() <= buffer.bytes());
        let address = buffer.address() + (first * size_of::<u64>()) as Address;
        Self { device: buffer.device(), kind: Kind::U64, address, len, _upload: None }
    }

    pub fn device(&self) -> &'a Device {
        self.device
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn raw(&self) -> RawIntegers {
        let (kind, first, step) = match self.kind {
            Kind::Sequence { first, step } => (0, first, step),
            Kind::U32 => (1, 0, 0),
            Kind::I32 => (2, 0, 0),
            Kind::U64 | Kind::I64 => (3, 0, 0),
        };
        RawIntegers { kind, values: self.address, first, step }
    }

    /// Entry `i` on the CPU device. A negative one is at least [`INVALID`].
    #[inline]
    pub fn on_host(&self, i: usize) -> u64 {
        assert!(!self.device.is_cuda());
        // SAFETY: this is host memory, borrowed for `'a`, that holds `len` values of this kind.
        unsafe {
            match self.kind {
                Kind::Sequence { first, step } => first + i as u64 * step,
                Kind::U32 => host_slice::<u32>(self.address, self.len)[i].into(),
                Kind::I32 => host_slice::<i32>(self.address, self.len)[i] as u64,
                Kind::U64 | Kind::I64 => host_slice(self.address, self.len)[i],
            }
        }
    }

    /// Entry `i` as the user wrote it, for an error message. Waits.
    pub fn fetch(&self, i: usize) -> Result<i128> {
        match self.kind {
            Kind::Sequence { first, step } => Ok((first + i as u64 * step).into()),
            Kind::U32 => self.download::<u32>(i),
            Kind::I32 => self.download::<i32>(i),
            Kind::U64 => self.download::<u64>(i),
            Kind::I64 => self.download::<i64>(i),
        }
    }

    fn download<I: Element + Into<i128>>(&self, i: usize) -> Result<i128> {
        assert!(i < self.len);
        let mut value = I::zeroed();
        let from = self.address + (i * size_of::<I>()) as Address;
        let one =
            Transfer::download(from, (&raw mut value).cast(), Rectangle::line(size_of::<I>()));
        // SAFETY: the list holds an `I` there, and `value` is one.
        unsafe { self.device.transfer(one)? };
        Ok(value.into())
    }
}
