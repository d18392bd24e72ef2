//! The modules of `ptx/`, each unpacked on first use.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use ruzstd::decoding::StreamingDecoder;

use crate::device::Ptx;

static MODULES: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/modules.rs"));

pub fn unpack(module: &str) -> &'static Ptx {
    static UNPACKED: Mutex<BTreeMap<&str, &Ptx>> = Mutex::new(BTreeMap::new());
    let &(name, packed) =
        MODULES.iter().find(|(name, _)| *name == module).expect("a test finds every module");
    UNPACKED.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| {
        let text =
            StreamingDecoder::new(packed).map_err(io::Error::other).and_then(io::read_to_string);
        Box::leak(Box::new(Ptx::new(text.expect("a test unpacks every module"))))
    })
}

#[cfg(test)]
pub fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name)
}
