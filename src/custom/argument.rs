//! What a launch takes.

use std::any::type_name;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use bytemuck::NoUninit;

use crate::{Device, Result};

/// One argument of a kernel.
///
/// | Rust | CUDA |
/// | --- | --- |
/// | A number, a `bool`, a [`DevicePtr`](crate::DevicePtr), or other plain data | The same bytes |
/// | `&mut` an array or a view | `serrate::Ragged<T>`, `Pitched<T>` or `Flat<T>` |
/// | `&` an array or a view | The same, of `const T` |
/// | [`numbered_from`](super::numbered_from) either of those | The same |
/// | `&mut` or `&` a [`StructArray`](super::StructArray) | `serrate::Flat<S>` or `Flat<const S>` |
/// | `&mut` [`GrowableRows`](super::GrowableRows) | `serrate::Pusher<T>`, `Popper<T>` or `Stacks<T>` |
/// | `&mut` [`AppendedRows`](super::AppendedRows) | `serrate::Appender<T>` |
/// | `&mut` an [`Arena`](super::Arena) | `serrate::Arena<T>` |
/// | A [`Struct`] of any of these | A struct or a class with those members |
pub trait Argument: sealed::Argument {}

/// A tuple of up to 16 [`Argument`]s, as `(&mut data, 2.0f32)` or `(&data,)`.
pub trait Arguments: sealed::Arguments {}

impl<A: sealed::Argument> Argument for A {}
impl<A: sealed::Arguments> Arguments for A {}

pub(super) mod sealed {
    use super::{LaunchDevice, Parameter};
    use crate::Result;

    pub trait Argument {
        /// What the kernel gets.
        type Raw: Copy;

        /// What an error calls it.
        fn name() -> &'static str;
        fn raw(&self, device: &mut LaunchDevice) -> Result<Self::Raw>;
    }

    pub trait Arguments {
        /// The parameters are valid until `launch` returns.
        fn lay_out(
            &self,
            launch: impl FnOnce(&[Parameter], LaunchDevice) -> Result<()>,
        ) -> Result<()>;
    }
}

/// An argument as the driver takes it.
pub struct Parameter {
    pub value: *mut c_void,
    pub bytes: usize,
    pub name: &'static str,
}

/// The one device that holds all the arrays of a launch.
#[derive(Default)]
pub struct LaunchDevice(pub Option<Device>);

impl LaunchDevice {
    /// Fails unless an argument is on the same device as the earlier ones.
    pub fn expect_same(&mut self, device: &Device) -> Result<()> {
        self.0.get_or_insert_with(|| device.clone()).expect_same(device)
    }
}

impl<T: NoUninit> sealed::Argument for T {
    type Raw = T;

    fn name() -> &'static str {
        type_name::<T>()
    }

    fn raw(&self, _: &mut LaunchDevice) -> Result<T> {
        Ok(*self)
    }
}

/// A tuple of [`Argument`]s as a single one, laid out as C lays out a struct of them.
///
/// `Struct((&mut heights, 0.5f32))` is a `struct { serrate::Pitched<float> heights; float step; }`.
#[derive(Debug)]
pub struct Struct<Members>(pub Members);

macro_rules! tuple {
    ($($member:ident)*) => {
        #[allow(non_snake_case, unused, reason = "types name their values, and there may be none")]
        const _: () = {
            #[derive(Clone, Copy)]
            #[repr(C)]
            pub struct Members<$($member),*>($($member),*);

            impl<$($member: Argument),*> sealed::Argument for Struct<($($member,)*)> {
                type Raw = Members<$($member::Raw),*>;

                fn name() -> &'static str {
                    "struct"
                }

                fn raw(&self, device: &mut LaunchDevice) -> Result<Self::Raw> {
                    let ($($member,)*) = &self.0;
                    Ok(Members($($member.raw(device)?),*))
                }
            }

            impl<$($member: Argument),*> sealed::Arguments for ($($member,)*) {
                fn lay_out(
                    &self,
                    launch: impl FnOnce(&[Parameter], LaunchDevice) -> Result<()>,
                ) -> Result<()> {
                    let (($($member,)*), mut device) = (self, LaunchDevice::default());
                    $(let $member = $member.raw(&mut device)?;)*
                    launch(&[$(parameter::<$member>(&$member)),*], device)
                }
            }
        };
    };
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        tuple!($($first $($rest)*)?);
        $(tuples!($($rest)*);)?
    };
}
tuples!(A B C D E F G H I J K L M N O P);

fn parameter<A: Argument>(raw: &A::Raw) -> Parameter {
    let value = ptr::from_ref(raw).cast_mut().cast();
    Parameter { value, bytes: size_of::<A::Raw>(), name: A::name() }
}

/// An [`Argument`] as the kernel gets it, for cust's own `launch!` or any other launcher.
///
/// It keeps its borrow, but cust needs it to be `Copy`, so nothing stops you from passing a writable
/// one twice. Nothing checks its size either. Order your stream after serrate's before the launch,
/// and serrate's after yours before the borrow ends.
#[repr(transparent)]
pub struct Handle<A: Argument>(A::Raw, PhantomData<A>);

impl<A: Argument> Handle<A> {
    /// Queues the making of an array's table and plan, on their first use.
    ///
    /// # Errors
    /// [`NeedsGpu`](crate::Error::NeedsGpu), or
    /// [`DeviceMismatch`](crate::Error::DeviceMismatch) within a [`Struct`].
    pub fn new(argument: A) -> Result<Self> {
        let mut device = LaunchDevice::default();
        let raw = argument.raw(&mut device)?;
        device.0.as_ref().map(Device::expect_gpu).transpose()?;
        Ok(Self(raw, PhantomData))
    }
}

impl<A: Argument> Clone for Handle<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Argument> Copy for Handle<A> {}

// SAFETY: it holds plain data and device addresses, and nothing that points into the host.
#[cfg(feature = "cuda")]
unsafe impl<A: Argument> cust::memory::DeviceCopy for Handle<A> {}

impl<A: Argument> fmt::Debug for Handle<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", A::name())
    }
}
