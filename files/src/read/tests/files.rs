use std::sync::mpsc;

use flate2::Compression;
use flate2::read::GzEncoder;

use super::*;

#[test]
fn errors_name_the_file() {
    assert_refused(read_as("1\nx\n", None), &["sample.txt: line 2, column 1: \"x\" is not"]);
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent.txt")] {
        let result = Reader::new(&path).rows(None).map_err(Into::into);
        assert_refused(result, &[path.to_str().unwrap()]);
    }
}

#[test]
fn the_bytes_decide_the_format_and_the_name_must_not_promise_more() {
    assert_refused(read_as(b"\x89PNG\r\n\x1a\n", None), &["not a supported format"]);
    for title in ["PAR1,PAR2", "ARROW1 ARROW2", "[Results]", "{draft}"] {
        assert_eq!(rows(read_as(format!("{title}\n1 2\n"), None)), "[[1, 2]]");
    }
    for (name, text) in [("a.PARQUET", "1\n"), ("a.npz", ""), ("a.arrows", "")] {
        assert_refused(read_file(name, text, None, &Options::default()), &["it is named ."]);
    }
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes.as_ref(), Compression::best()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn gzip_holds_any_text_format() {
    let read = |name, bytes: &[u8]| read_file(name, bytes, None, &Options::default());
    let matrix = "%%MatrixMarket matrix array integer general\n1 2\n1\n2\n";
    for text in ["\u{feff}1,2\r\n", "[1, 2]\n", matrix] {
        assert_eq!(rows(read("a.GZ", &gzip(text))), "[[1, 2]]");
    }
    assert_eq!(rows(read("a.gz", &[gzip("1\n2"), gzip("3\n")].concat())), "[[1], [23]]");
    assert_refused(read("a.MTX.gz", &gzip("1 2\n")), &["banner"]);
    assert_refused(read("a.gz", &gzip(b"\x93NUMPY\x01\0")), &["must be unpacked"]);
    let whole = gzip("1 2\n3\n");
    for cut in (0..whole.len()).filter(|&cut| cut != 1) {
        assert_refused(read("a.gz", &whole[..cut]), &["gzip"]);
    }
}

#[test]
fn a_flag_that_cannot_apply_is_refused() {
    assert_refused(piped(&b"a,b\n1,2\n"[..], &column("a")), &["--column", "CSV or text"]);
    let skipping = Options { skip_lines: Some(1), ..Options::default() };
    assert_refused(read_file("a.jsonl", "[1]\n", None, &skipping), &["this is JSON Lines"]);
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
    let text = "12\r\n345\r\r\n6\r\r".repeat(100_000) + &"7 ".repeat(100_000);
    let table = read_as(text, None).unwrap();
    assert_eq!((table.offsets.len(), table.offsets.last()), (400_002, Some(&400_000)));
}

#[test]
fn an_endless_line_is_refused() {
    let result = piped(std::io::repeat(b'1'), &Options::default());
    assert_refused(result, &["line 1", "limit of 256 MiB"]);
}

#[test]
fn progress_counts_bytes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "1 2\n3\n").unwrap();
    struct Listener(mpsc::Sender<(u64, Option<u64>)>);
    impl crate::Monitor for Listener {
        fn progress(&self, done: u64, total: Option<u64>) {
            self.0.send((done, total)).unwrap();
        }
    }
    let (sender, heard) = mpsc::channel();
    Reader::new(file.path()).monitor(Listener(sender)).rows(None).unwrap();
    assert_eq!(heard.iter().last(), Some((6, Some(6))));
}

#[test]
fn no_change_of_one_byte_causes_a_panic() {
    let samples = [
        "%%MatrixMarket matrix coordinate integer skew-symmetric\n3 3 2\n2 1 5\n2 1 1.0\n",
        "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2e1\n3\n",
        "a;b\n\"1,5\";2;\n\n-3,250\n",
        "1,5 1.234,5\n",
        "a,b\n\"x\"\"\",\"[1,\n2]\"\n,array([3 4])\n",
        "[[1],\n{\"a\": [{\"b\": \"\\ud83d\"}]}]",
        ",0,1\n\"a\"\"\",NA,1 200\r\r\n",
        "\"a\" \"b\"\n\"1\" 2 3\n",
        "{\"a\": {\"b\": []}}\n{\"a\": {\"b\": [1, -2e3]}, \"c\": [\"x\"]}\n",
    ];
    for sample in samples {
        for position in 0..sample.len() {
            for &byte in b"09-.,;e\"% \t\n\xff" {
                let mut bytes = sample.as_bytes().to_vec();
                bytes[position] = byte;
                for end in [position + 1, bytes.len()] {
                    let _ = piped(&bytes[..end], &Options::default());
                }
            }
        }
    }
}
