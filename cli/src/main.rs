//! The `serrate` command.

fn main() {}
