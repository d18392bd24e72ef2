//! One test body per behaviour. Built with the `cuda` feature they run on a GPU, or on the stand-in
//! driver; built without it, on the CPU. `scripts/test` does both.

mod advice;
mod any;
#[cfg(feature = "arrow-60")]
mod arrow;
#[cfg(feature = "arrow-60")]
mod arrow_tables;
mod devices;
mod elements;
mod elementwise;
mod filter;
mod foreign;
mod formatting;
mod group;
mod indices;
mod layouts;
mod magnitudes;
mod mixed;
mod ndarrays;
mod nested;
mod normalize;
mod offsets;
mod order;
mod pipeline;
mod pitched;
mod pool;
mod ragged;
mod reduce;
mod reshape;
mod scan;
mod selection;
mod sparse;
#[cfg(feature = "sprs")]
mod sprs_matrices;
mod statistics;
mod streams;
mod support;
mod tables;
mod take;
mod transfers;
mod transpose;
mod vectors;
mod views;
