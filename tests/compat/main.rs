//! Programs written against each release. They must keep working: add a folder, and never edit one.

mod v0_1;
mod v0_2;
