use super::*;

#[test]
fn errors_name_the_file() {
    assert_refused(read_as("1\nx\n", None), &["sample.txt: line 2, column 1: \"x\" is not"]);
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent.txt")] {
        let result = read(&path, None, &Options::default(), &ProgressBar::hidden());
        assert_refused(result, &[path.to_str().unwrap()]);
    }
}

#[test]
fn binary_files_are_refused() {
    for head in [&b"PAR1\x15\x04"[..], b"\x1f\x8b\x08\0", b"\x93NUMPY\x01\0", b"PK\x03\x04"] {
        assert_refused(read_as(head, None), &["not a supported format"]);
    }
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let text = "\u{feff}1\t2\r\n3\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(read_as(text, None)), "[[1, 2], [3]]");
    assert_eq!(rows(read_as(utf16, None)), "[[1, 2], [3]]");
    assert_eq!(rows(read_as(b"H\xf6he\n1\n", None)), "[[1]]");
}

#[test]
fn lines_and_their_ends_may_straddle_reads() {
    let text = "12\r\n345\r\n".repeat(100_000) + &"7 ".repeat(100_000);
    let table = read_as(text, None).unwrap();
    assert_eq!((table.offsets.len(), table.offsets.last()), (200_002, Some(&300_000)));
}

#[test]
fn an_endless_line_is_refused() {
    let result = read_stream(std::io::repeat(b'1'), Path::new("-"), None, &Options::default());
    assert_refused(result, &["line 1", "limit of 256 MiB"]);
}

#[test]
fn progress_counts_bytes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "1 2\n3\n").unwrap();
    let bar = ProgressBar::hidden();
    read(file.path(), None, &Options::default(), &bar).unwrap();
    assert_eq!((bar.position(), bar.length()), (6, Some(6)));
}

#[test]
fn no_change_of_one_byte_causes_a_panic() {
    let samples = [
        "%%MatrixMarket matrix coordinate integer skew-symmetric\n3 3 2\n2 1 5\n2 1 1.0\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2e1\n3\n",
        "a;b\n\"1,5\";2;\n\n-3,250\n",
        "1,5 1.234,5\n",
    ];
    for sample in samples {
        for position in 0..sample.len() {
            for &byte in b"09-.,;e\"% \t\n\xff" {
                let mut bytes = sample.as_bytes().to_vec();
                bytes[position] = byte;
                for end in [position + 1, bytes.len()] {
                    let _ = read_stream(&bytes[..end], Path::new("-"), None, &Options::default());
                }
            }
        }
    }
}
