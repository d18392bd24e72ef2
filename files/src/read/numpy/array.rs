//! One `.npy` array, in a file of its own or in a zip.

use std::io::{BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar};
use serrate::half::f16;
use serrate::ndarray::{ArrayViewD, ShapeBuilder};

use crate::read::{Element, Values, memory};

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// An array of numbers needs two. Each level of nesting triples the time to parse a header.
const MAX_HEADER_BRACKETS: usize = 2;

pub struct Array {
    pub shape: Vec<usize>,
    /// In C's order, where the last index runs fastest.
    pub values: Values,
}

impl Array {
    /// Reads an array that takes `size` bytes with its header.
    pub fn read(bytes: &mut dyn Read, size: u64) -> Result<Self> {
        let mut bytes = BufReader::new(bytes);
        let (header, header_bytes) = read_header(&mut bytes)?;
        let DType::Plain(item) = header.dtype() else {
            bail!("it holds records, not plain numbers");
        };
        let read_values = match (item.type_char(), item.num_bytes()) {
            (TypeChar::Bool, _) => read_as::<bool, u8>,
            (TypeChar::Int, Some(1)) => read_as::<i8, i32>,
            (TypeChar::Int, Some(2)) => read_as::<i16, i32>,
            (TypeChar::Int, Some(4)) => read_as::<i32, i32>,
            (TypeChar::Int, Some(8)) => read_as::<i64, i64>,
            (TypeChar::Uint, Some(1)) => read_as::<u8, u8>,
            (TypeChar::Uint, Some(2)) => read_as::<u16, u32>,
            (TypeChar::Uint, Some(4)) => read_as::<u32, u32>,
            (TypeChar::Uint, Some(8)) => read_as::<u64, u64>,
            (TypeChar::Float, Some(2)) => read_as::<f16, f32>,
            (TypeChar::Float, Some(4)) => read_as::<f32, f32>,
            (TypeChar::Float, Some(8)) => read_as::<f64, f64>,
            (TypeChar::Object, _) => bail!(
                "it holds pickled Python objects, which are never loaded; \
                 save ragged rows as Parquet or JSON Lines"
            ),
            _ => bail!("its type is {item}, not an integer or a float of up to 64 bits"),
        };

        let shape: Vec<_> = header.shape().iter().map(|&length| length as usize).collect();
        let needed = shape.iter().try_fold(item.size_field(), |n, &by| n.checked_mul(by as u64));
        let held = size.saturating_sub(header_bytes as u64);
        ensure!(needed == Some(held), "its {held} bytes of values do not fit the shape {shape:?}");

        let by_column = header.order() == Order::Fortran;
        let values = read_values(NpyFile::with_header(header, &mut bytes))?;
        // A zip's checksum is tested only at the end.
        ensure!(bytes.read(&mut [0])? == 0, "more bytes follow the array");
        if by_column && shape.len() > 1 {
            let values = with_values!(values, items => in_c_order(&items, &shape)?.into());
            return Ok(Self { shape, values });
        }
        Ok(Self { shape, values })
    }
}

/// Takes Fortran's order, where the first index runs fastest.
fn in_c_order<T: Copy>(items: &[T], shape: &[usize]) -> Result<Vec<T>> {
    ensure!(shape.len() <= 3, "it has more than three dimensions");
    let mut values = Vec::new();
    memory::reserve(&mut values, items.len())?;
    if !items.is_empty() {
        values.extend(ArrayViewD::from_shape(shape.f(), items)?.iter());
    }
    Ok(values)
}

/// The header and its size. Its limits are checked first, since `npyz` has none.
pub fn read_header(bytes: &mut impl Read) -> Result<(NpyHeader, usize)> {
    const CUT_SHORT: &str = "the header is cut short";
    let mut header = vec![0; 12];
    bytes.read_exact(&mut header).context(CUT_SHORT)?;
    let (text_start, text_bytes) = match header[6..] {
        [1, _, low, high, ..] => (10, usize::from(u16::from_le_bytes([low, high]))),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => unreachable!("twelve bytes were read"),
    };
    let size = text_start + text_bytes;
    ensure!(size <= MAX_HEADER_BYTES, "the header is over the limit of {MAX_HEADER_BYTES} bytes");
    header.resize(size.max(12), 0);
    bytes.read_exact(&mut header[12..]).context(CUT_SHORT)?;
    ensure!(
        header[text_start..].iter().filter(|byte| b"([{".contains(byte)).count()
            <= MAX_HEADER_BRACKETS,
        "the header describes records, dates or nested data, not plain numbers"
    );
    blank_long_suffixes(&mut header[text_start..]);
    Ok((NpyHeader::from_reader(&header[..]).context("the header is damaged")?, size))
}

/// Python 2 wrote some integers as `3L`.
fn blank_long_suffixes(text: &mut [u8]) {
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
}

fn read_as<T: Deserialize, U: Element + From<T>>(
    array: NpyFile<&mut BufReader<&mut dyn Read>>,
) -> Result<Values> {
    let mut values = Vec::new();
    memory::reserve(&mut values, array.len() as usize)?;
    for value in array.data::<T>()? {
        values.push(Into::<U>::into(value?));
    }
    Ok(U::into_values(values))
}
