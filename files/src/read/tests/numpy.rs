use std::io::{Cursor, Write};

use serrate::bytemuck::cast_slice;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

fn with_header(header: &str, values: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values]
        .concat()
}

fn npy(item: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{item}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    with_header(&header, values)
}

fn integers(values: &[i64]) -> Vec<u8> {
    npy("<i8", &format!("{},", values.len()), cast_slice(values))
}

fn npz(format: Option<Vec<u8>>, members: &[(&str, &[i64])]) -> Vec<u8> {
    let members = members.iter().map(|&(key, values)| (key, integers(values)));
    zip_of(members.chain(format.map(|bytes| ("format", bytes))))
}

fn zip_of<'a>(members: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (key, bytes) in members {
        zip.start_file(format!("{key}.npy"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn format(name: &str) -> Option<Vec<u8>> {
    Some(npy("|S3", "", name.as_bytes()))
}

fn csr(indptr: &[i64], indices: &[i64], data: &[i64], shape: &[i64]) -> Vec<u8> {
    npz(
        format("csr"),
        &[("indptr", indptr), ("indices", indices), ("data", data), ("shape", shape)],
    )
}

#[test]
fn arrays_of_any_order_and_type_give_their_rows() {
    let by_column = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}";
    for (bytes, expected) in [
        (npy("<f4", "2, 1", cast_slice(&[0.1f32, 2.0])), "[[0.1], [2.0]]"),
        (npy(">i2", "2,", &[1, 0, 255, 254]), "[[256, -2]]"),
        (npy("<f2", "1,", &[0, 0x3e]), "[[1.5]]"),
        (npy("|b1", "1, 2", &[1, 0]), "[[1, 0]]"),
        (npy("|u1", "2L, 1L", &[4, 5]), "[[4], [5]]"),
        (npy("<u8", "2, 0", &[]), "[[], []]"),
        (with_header(by_column, &[1, 2, 3, 4, 5, 6]), "[[1, 3, 5], [2, 4, 6]]"),
    ] {
        assert_eq!(rows(piped(&bytes[..], &Options::default())), expected);
    }
}

#[test]
fn an_asked_for_type_refuses_what_does_not_fit() {
    let matrix = |last: f64| npy("<f8", "2, 1", cast_slice(&[3.0, last]));
    assert_eq!(read_as(matrix(255.0), Some(DType::U8)).unwrap().values, Values::U8(vec![3, 255]));
    assert_eq!(rows(read_as(matrix(f64::INFINITY), Some(DType::F32))), "[[3.0], [inf]]");
    for (last, dtype) in [
        (256.0, DType::U8),
        (-1.0, DType::U64),
        (0.5, DType::I32),
        (f64::NAN, DType::I64),
        (2f64.powi(63), DType::I64),
        (1e300, DType::F32),
    ] {
        assert_refused(read_as(matrix(last), Some(dtype)), &["row 1", "does not fit"]);
    }
}

#[test]
fn other_arrays_are_refused() {
    for (bytes, cause) in [
        (npy("|O", "1,", b"cos\nsystem"), "pickled"),
        (npy("<c8", "1,", &[0; 8]), "its type is <c8"),
        (npy("|u1", "1, 1, 1", &[0]), "the shape [1, 1, 1]"),
        (npy("|u1", "1,", &[0, 0]), "its 2 bytes of values do not fit"),
        (npy("<f8", "1000000000000000, 1", &[]), "its 0 bytes of values do not fit"),
        (with_header("{{{1}}}", &[]), "nested"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(), "limit of 10000 bytes"),
    ] {
        assert_refused(read_as(bytes, None), &[cause]);
    }
}

#[test]
fn every_sparse_format_gives_sorted_rows_with_duplicates_summed() {
    let (data, shape) = (("data", &[5, 1, 2, 0][..]), ("shape", &[3, 2][..]));
    let wide_letters = Some(npy("<U3", "", b"c\0\0\0o\0\0\0o\0\0\0"));
    for bytes in [
        csr(&[0, 3, 3, 4], &[1, 0, 0, 1], data.1, shape.1),
        npz(
            format("csc"),
            &[("indptr", &[0, 1, 3]), ("indices", &[0, 2, 0]), ("data", &[3, 0, 5]), shape],
        ),
        npz(format("coo"), &[("row", &[0, 0, 0, 2]), ("col", &[1, 0, 0, 1]), data, shape]),
        npz(wide_letters, &[("coords", &[0, 0, 0, 2, 1, 0, 0, 1]), data, shape]),
    ] {
        assert_eq!(rows(read_as(bytes, None)), "[[3, 5], [], [0]]");
    }
}

#[test]
fn a_prefix_names_a_column() {
    let bytes = npz(
        None,
        &[
            ("adj_data", &[7]),
            ("adj_indices", &[0]),
            ("adj_indptr", &[0, 1]),
            ("adj_shape", &[1, 1]),
            ("attr_data", &[]),
            ("attr_shape", &[1, 1]),
            ("labels", &[4]),
        ],
    );
    assert_eq!(rows(piped(&bytes[..], &column("adj"))), "[[7]]");
    assert_refused(read_as(&bytes, None), &["--column with one of: adj, attr"]);
}

#[test]
fn broken_matrices_are_refused() {
    for (bytes, cause) in [
        (csr(&[0, 1], &[2], &[7], &[1, 2]), "entry 0 is at row 0, column 2, outside 1 by 2"),
        (csr(&[0, 1], &[-1], &[7], &[1, 2]), "\"indices.npy\": entry 0: -1"),
        (csr(&[0, 2, 1], &[0], &[7], &[2, 2]), "indptr must rise"),
        (csr(&[], &[], &[], &[2, 2]), "indptr has 0 entries"),
        (csr(&[0, 1], &[0], &[7, 8], &[1, 2]), "2 values for 1 indices"),
        (csr(&[0], &[], &[], &[1_000_000_000_000_000, 2]), "rows are more than the limit"),
        (npz(format("lil"), &[("data", &[]), ("shape", &[1, 1])]), "tocsr()"),
        (npz(None, &[("arr_0", &[1])]), "no sparse matrix"),
    ] {
        assert_refused(read_as(bytes, None), &[cause]);
    }
}

#[test]
fn every_cut_is_refused() {
    for bytes in [integers(&[1, 2]), csr(&[0, 1], &[0], &[7], &[1, 2])] {
        for cut in 0..bytes.len() {
            let result = read_file("a.npy", &bytes[..cut], None, &Options::default());
            assert!(result.is_err(), "{cut} of {} bytes", bytes.len());
        }
    }
}

#[test]
fn vectors_blocks_and_diagonals_give_the_rows_that_tocsr_would() {
    let vector = npz(format("coo"), &[("coords", &[2, 0]), ("data", &[1, 2]), ("shape", &[3])]);
    assert_eq!(rows(read_as(vector, None)), "[[2, 1]]");
    assert_eq!(rows(read_as(csr(&[0, 1], &[2], &[7], &[3]), None)), "[[7]]");

    let matrix = |name, data_shape, indices: &[(&'static str, &[i64])]| {
        let data = npy("|u1", data_shape, &[1, 2, 3, 0, 5, 6, 7, 8]);
        let rest =
            [("format", format(name).unwrap()), ("data", data), ("shape", integers(&[4, 4]))];
        read_as(zip_of(indices.iter().map(|&(key, it)| (key, integers(it))).chain(rest)), None)
    };
    let blocks: [(_, &[i64]); 2] = [("indptr", &[0, 2, 2]), ("indices", &[1, 0])];
    assert_eq!(rows(matrix("bsr", "2, 2, 2", &blocks)), "[[5, 6, 1, 2], [7, 8, 3, 0], [], []]");
    assert_refused(matrix("bsr", "8,", &blocks), &["is not 2 blocks"]);
    assert_eq!(rows(matrix("dia", "2, 4", &[("offsets", &[1, -2])])), "[[2], [3], [5], [6]]");
    assert_refused(matrix("dia", "2, 4", &[("offsets", &[1])]), &["is not 1 diagonals"]);
}
