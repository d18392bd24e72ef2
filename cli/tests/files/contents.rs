//! `serrate info` on files with several columns.

use serrate::{Device, DeviceVector, RaggedDeviceArray, Table};

use crate::Folder;

/// What it prints, with single spaces.
fn info(folder: &Folder, arguments: &str) -> String {
    folder.printed(&format!(r#""$0" info {arguments} | tr -s ' '"#))
}

#[test]
fn columns_are_listed_with_their_types_and_depths() {
    let (folder, cpu) = (Folder::with("a.jsonl", r#"{"a": [1], "b": [0.5, null]}"#), Device::cpu());
    assert!(info(&folder, "a.jsonl").contains("\na i64 1 1\nb f64 1 1\n"));

    let lists = || RaggedDeviceArray::from_rows(&cpu, [vec![1.5f32, 2.0], vec![]]).unwrap();
    let saved = |table: &Table, flags| {
        serrate_files::write(table, folder.path("a.parquet")).unwrap();
        info(&folder, &format!("a.parquet {flags}"))
    };
    let flat =
        Table::new(&cpu).with("id", DeviceVector::from_slice(&cpu, &[7u16, 8]).unwrap()).unwrap();
    assert!(saved(&flat, "").ends_with("\nid u16 0\n"));

    let one_list = flat.with("x", lists()).unwrap();
    assert!(saved(&one_list, "").contains("\nx f32 1\n\nThe list x:\nrows 2\nelements 2 f32\n"));

    let several = one_list.with("y", lists()).unwrap();
    assert!(saved(&several, "").contains("\nid u16 0\nx f32 1\ny f32 1\n\nPass --column"));
    assert!(saved(&several, "--column y").starts_with("rows 2\nelements 2 f32\n"));
}
