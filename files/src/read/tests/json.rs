use super::*;

fn json(text: &str, options: &Options) -> Result<HostRows> {
    read_file("a.jsonl", text, None, options)
}

#[test]
fn a_row_is_a_bare_list_or_the_only_list_of_numbers() {
    for text in [
        "[]\n[1, 2]\n[3]\n",
        "\u{feff}\r\n [ ]\r\n\r\n[1,2]\r\n[3]",
        "{\"tags\": [], \"v\": []}\n{\"tags\": [\"a\"], \"v\": [1, 2]}\n{\"v\": [3], \"n\": 4}\n",
        "{\"a\": {\"b\": []}}\n{\"a\": {\"b\": [1, 2]}}\n{\"\\u0061\": {\"b\": [3]}, \"b\": 1}\n",
    ] {
        assert_eq!(rows(piped(text.as_bytes(), &Options::default())), "[[], [1, 2], [3]]");
    }
    assert_eq!(rows(json("{\"v\": []}\n", &Options::default())), "[[]]");
    assert_eq!(rows(json("", &Options::default())), "[]");
}

#[test]
fn numbers_keep_every_digit_and_may_be_spelled_as_python_does() {
    assert_eq!(rows(read_as("[9007199254740993]", None)), "[[9007199254740993]]");
    assert_eq!(rows(read_as("[NaN, Infinity, -Infinity, 1]", None)), "[[NaN, inf, -inf, 1.0]]");
    assert_refused(read_as("[1]\n[2, 300]", Some(DType::U8)), &["line 2, column 2", "not fit"]);
}

#[test]
fn several_lists_need_a_name_even_if_one_comes_late() {
    for text in ["{\"a\": [1], \"b\": {\"c\": [2]}}", "{\"a\": [1]}\n{\"a\": [], \"b.c\": [2]}"] {
        assert_refused(json(text, &Options::default()), &["--column with one of: a, b.c"]);
    }
    let text = "{\"a\": [1], \"b\": {\"c\": [2]}}";
    assert_eq!(rows(json(text, &column("b.c"))), "[[2]]");
    assert_refused(json(text, &column("c")), &["no list \"c\", only b.c, a"]);
    assert_refused(json(text, &dropping(column("c"))), &["there are: b.c, a"]);
}

#[test]
fn an_empty_key_is_a_key_like_any_other() {
    assert_eq!(rows(json("{\"\": 0, \"v\": [1]}", &Options::default())), "[[1]]");
    assert_eq!(rows(json("{\"\": 0, \"v\": [1]}", &column("v"))), "[[1]]");
    assert_eq!(rows(json("{\"\": [1], \"v\": 0}", &Options::default())), "[[1]]");
    assert_eq!(rows(json("{\"\": [1], \"v\": [2]}", &column(""))), "[[1]]");
    assert_refused(json("{\"\": [1]}\n[2]", &Options::default()), &["line 2: expected an object"]);
    assert_refused(json("[1]\n{\"\": [2]}", &Options::default()), &["line 2: expected a list"]);
}

#[test]
fn nulls_are_errors_unless_dropped() {
    for (first, cause, kept) in [
        ("{\"v\": null}", "line 1: the row is null", "[]"),
        ("{\"v\": [1, null]}", "line 1, column 2: the value is null", "[1]"),
        ("{}", "line 1: there is no list \"v\"", "[]"),
        ("null", "line 1: there is no list \"v\"", "[]"),
    ] {
        let text = format!("{first}\n{{\"v\": [2]}}\n");
        assert_refused(json(&text, &Options::default()), &[cause, "--nulls drop"]);
        assert_eq!(rows(json(&text, &dropping(Options::default()))), format!("[{kept}, [2]]"));
    }
}

#[test]
fn bad_lines_give_their_place_even_when_nulls_are_dropped() {
    let deep_objects = "{\"a\":".repeat(100_000);
    let deep_lists = "{\"a\":".to_owned() + &"[".repeat(100_000);
    let long_name = format!("{{\"{0}\": {{\"{0}\": 1}}}}", "k".repeat(512));
    for (line, cause) in [
        ("{\"v\": [1, \"2\"]}", "line 2, column 2: \"\\\"2\\\"\" is not a number"),
        ("{\"v\": [[1]]}", "cannot hold lists"),
        ("{\"v\": 5}", "line 2: expected a list of numbers"),
        ("{\"v\": {}}", "line 2: expected a list of numbers"),
        ("[1]", "line 2: expected an object"),
        ("{\"v\": [1], \"v\": [2]}", "there twice"),
        ("{\"v\": [1, 2", "line 2, byte 12"),
        ("{\"v\": [1]} {\"v\": [2]}", "one whole JSON value"),
        (&long_name, "limit of 1024 bytes"),
        (&deep_objects, "limit of 64"),
        (&deep_lists, "recursion limit"),
    ] {
        let text = format!("{{\"v\": [0]}}\n{line}\n");
        assert_refused(json(&text, &dropping(Options::default())), &[cause]);
    }
}

#[test]
fn a_whole_table_on_one_line_does_not_pass_for_its_index() {
    for table in [
        r#"{"columns": ["x"], "index": [0, 1], "data": [[1.5], [2]]}"#,
        r#"{"columns": [0], "index": [0, 1], "data": [[1.5], [2]]}"#,
        r#"{"data": [{"x": 1.5}, {"x": 2}], "index": [0, 1]}"#,
    ] {
        let text = format!("\n{table}\n\n");
        assert_refused(json(&text, &Options::default()), &["the rows in data", "--column"]);
        assert_eq!(rows(json(&text, &column("index"))), "[[0, 1]]");
    }
    let records = "{\"v\": [1], \"spans\": [[0, 1]]}\n".repeat(3);
    assert_eq!(rows(json(&records, &Options::default())), "[[1], [1], [1]]");
}

#[test]
fn a_list_of_names_is_short_and_starts_with_the_likely_ones() {
    let keys = (0..400).map(|key| format!("\"k{key:03}{}\": [1]", "x".repeat(key)));
    let text = format!("{{{}}}", keys.collect::<Vec<_>>().join(", "));
    let message = format!("{:#}", json(&text, &Options::default()).unwrap_err());
    assert!(message.contains("k000, k001x, ") && message.contains(", and more"), "{message}");
    assert!(!message.contains("k020"), "{message}");
    let cut = format!("there are: \"k399{}\"..., k000", "x".repeat(56));
    assert_refused(json(&text, &dropping(column("K399"))), &[&cut]);
}

#[test]
fn one_array_has_a_row_in_each_item_however_it_is_indented() {
    for text in [
        "[[1, 2], [], [3]]",
        "\n[\n  [\n    1,\n    2\n  ],\n\n  [],\r\n  [3]\n]\n",
        "[[1, 2],\n [],\n [3]]\n",
        r#"[{"id": "a]", "x": [1, 2]}, {"x": []}, {"x": [3]}]"#,
        "[\n\t{\"x\": [1,\n2]},\n{\n\"x\": []}\n,{\"x\": [3]}]",
    ] {
        for name in ["a.json", "a.csv", "a"] {
            let read = read_file(name, text, None, &Options::default());
            assert_eq!(rows(read), "[[1, 2], [], [3]]", "{name}: {text}");
        }
    }
    assert_eq!(rows(json("[\n 1,\n 2\n]", &Options::default())), "[[1, 2]]");
    assert_eq!(rows(json("[null, [1]]", &dropping(Options::default()))), "[[], [1]]");
}

#[test]
fn a_fault_in_an_array_gives_its_place() {
    for (text, cause) in [
        ("[\n[1],\n\n[2, null]\n]", "item 2 of the array: line 4, column 2: the value is null"),
        ("[\n[1],\n[2 3]\n]", "line 3, byte 4"),
        ("[\n[1],\n[2]\n", "line 3, byte 4"),
        ("[\n[1]\n]\n[2]", "line 4, byte 1"),
        ("[[1]]\n[[2]]", "line 1, column 1"),
        ("[[1], 2]", "expected a list of numbers"),
    ] {
        assert_refused(json(text, &Options::default()), &[cause]);
    }
}

#[test]
fn a_field_of_a_list_of_objects_is_read_by_name() {
    let lists = ["[]", r#"[{"pt": 1, "at": {"x": 5}}, {"at": {"x": 6}, "pt": 2}]"#];
    let named = lists.map(|list| format!("{{\"mu\": {list}}}\n")).concat();
    assert_eq!(rows(json(&named, &column("mu.pt"))), "[[], [1, 2]]");
    assert_eq!(rows(json(&named, &column("mu.at.x"))), "[[], [5, 6]]");
    assert_eq!(rows(json(&lists.join("\n"), &column("pt"))), "[[], [1, 2]]");
    assert_refused(json(&named, &Options::default()), &["one of: mu.at.x, mu.pt"]);
    assert_refused(json(&lists.join("\n"), &Options::default()), &["one of: at.x, pt"]);
    assert_refused(json(&named, &column("mu")), &["line 2, column 1", "picks a field"]);
    for options in [column("mu.eta"), dropping(column("mu.eta"))] {
        assert_refused(json(&named, &options), &["eta", "mu.at.x, mu.pt"]);
    }

    let holes = r#"{"mu": [{"pt": 1}, null, {}, {"pt": null}, {"pt": 2}]}"#;
    assert_refused(json(holes, &column("mu.pt")), &["line 1, column 2", "--nulls drop"]);
    assert_eq!(rows(json(holes, &dropping(column("mu.pt")))), "[[1, 2]]");
    assert_eq!(rows(json(r#"{"a": [], "a.b": [1]}"#, &column("a.b"))), "[[1]]");
}

#[test]
fn half_a_character_in_a_string_does_no_harm() {
    let line = r#"{"text": "\ude00 \\ud83d \ud83d\ude00 \uD83D", "\ud83d\ude00": [1]}"#;
    for text in [format!("{line}\n{line}"), format!("[{line},\n{line}]")] {
        assert_eq!(rows(json(&text, &column("😀"))), "[[1], [1]]");
    }
}
