//! Compiling, loading and launching, and what each says of a mistake.

use std::env;
use std::process::Command;

use serrate::custom::*;
use serrate::*;

use crate::support::*;

const SCALE: &str = r#"
    #include <serrate.cuh>
    extern "C" __global__ void scale(serrate::Ragged<float> data, float by) {
      for (auto i : serrate::grid_stride(data.rows()))
        for (size_t j = 0; j < data.len(i); j++) data[i][j] *= by;
    }
"#;

fn scale() -> Kernel {
    Module::compile(&device(), SCALE).unwrap().kernel("scale").unwrap()
}

#[test]
fn wrong_arguments_and_grids_are_refused_before_anything_runs() {
    let (scale, grid) = (scale(), Grid::covering(2));
    let mut data = ragged(&[&[1f32], &[2.0]]);
    let mut on_cpu = data.to_device(&Device::cpu()).unwrap();
    // SAFETY: none of these reaches the kernel.
    let messages = unsafe {
        scale.launch(Grid::covering(0), (&mut data, 2f32)).unwrap();
        [
            scale.launch(grid, (&mut data,)),
            scale.launch(grid, (&mut data, 2.0)),
            scale.launch(grid, (&data, 2f32)),
            scale.launch(grid, (&mut data.values_mut(), 2f32)),
            scale.launch(grid, (&mut on_cpu, 2f32)),
            scale.launch(grid, (&mut data, &on_cpu)),
            scale.launch(Grid::new([1, 65_536, 1], [1; 3]), (&mut data, 2f32)),
            scale.launch(Grid::new([1; 3], [32, 33, 1]), (&mut data, 2f32)),
        ]
        .map(message)
    };
    let starts = [
        "`scale` takes 2 arguments, not 1",
        "argument 1 of `scale`, counting from 0, must take 4 bytes, but is a `f64` of 8",
        "argument 0 of `scale`, counting from 0, must take 72 bytes, but is a `serrate::Ragged<const T>`",
        "argument 0 of `scale`, counting from 0, must take 72 bytes, but is a `serrate::Flat<T>`",
        "CUDA kernels and cust buffers need a GPU",
        "one array is on cuda:0 and the other on cpu",
        "no GPU can launch [1, 65536, 1] blocks",
        "no GPU can launch [1, 1, 1] blocks of [32, 33, 1] threads",
    ];
    for (message, start) in messages.iter().zip(starts) {
        assert!(message.starts_with(start), "{message}");
    }
    assert_eq!(data.to_vec().unwrap(), [1.0, 2.0]);
}

#[test]
fn a_module_and_the_arguments_may_be_dropped_while_the_kernel_is_queued() {
    let mut data = ragged(&[&[1f32, 2.0], &[3.0, 4.0]]);
    // SAFETY: the parameters match.
    unsafe { scale().launch(Grid::covering(2), (&mut data.trim_rows_mut(1, 0).unwrap(), 2f32)) }
        .unwrap();
    assert_eq!(data.to_vec().unwrap(), [1.0, 4.0, 3.0, 8.0]);
}

#[test]
fn errors_hold_the_compilers_log() {
    let log = message(Module::compile(&device(), "__global__ void f() { misspelt(); }"));
    assert!(log.contains("source.cu") && log.contains("misspelt"), "{log}");
    let log = message(Module::from_ptx(&device(), ".version 7.0\n.target sm_70\nnonsense;"));
    assert!(log.starts_with("the kernels did not compile:\nptxas"), "{log}");
    assert!(message(Module::from_ptx(&device(), "a\0b")).ends_with("a zero byte at position 1"));
    assert_eq!(Module::compile(&Device::cpu(), SCALE).unwrap_err(), Error::NeedsGpu);

    let missing = message(Module::compile(&device(), SCALE).unwrap().kernel("scal"));
    assert!(missing.starts_with(r#"there is no kernel `scal` among ["scale"]"#), "{missing}");
}

#[test]
fn source_may_have_its_own_headers_and_come_from_windows() {
    let source = "\u{feff}#include <serrate.cuh>\r\n#include \"answer.h\"\r\n\
                  extern \"C\" __global__ void put(serrate::Flat<int> to) { to[0] = answer + MORE; }\r\n";
    let compiler = Compiler::new()
        .with_header("answer.h", "constexpr int answer = 40;")
        .with_option("-DMORE=2");
    let (put, mut to) =
        (compiler.compile(&device(), source).unwrap().kernel("put").unwrap(), vector(&[0]));
    // SAFETY: the parameter matches.
    unsafe { put.launch(Grid::new([1; 3], [1; 3]), (&mut to,)) }.unwrap();
    assert_eq!(to.get(0).unwrap(), 42);
}

/// NVRTC is opened once for a process, so this runs itself in another.
#[test]
fn a_missing_nvrtc_says_how_to_get_it() {
    const NOWHERE: &str = "/nowhere/libnvrtc.so";
    if env::var("SERRATE_NVRTC").is_ok_and(|path| path == NOWHERE) {
        return println!("{}", message(Module::compile(&device(), SCALE)));
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["a_missing_nvrtc", "--nocapture"])
        .env("SERRATE_NVRTC", NOWHERE)
        .output();
    let said = String::from_utf8(child.unwrap().stdout).unwrap();
    assert!(said.contains(NOWHERE) && said.contains("conda-forge's `cuda-nvrtc`"), "{said}");
}

#[test]
fn handles_work_with_the_launch_macro_of_cust() {
    use cust::{launch, prelude as cu};

    let (mut data, weights) = (ragged(&[&[1f32, 2.0], &[3.0]]), vector(&[10f32, 100.0]));
    let handles = (Handle::new(&mut data).unwrap(), Handle::new(&weights).unwrap());
    device().synchronize().unwrap();

    let _context = cust::quick_init().unwrap();
    let module =
        cu::Module::from_ptx(include_str!("../../examples/ptx/row_pointers.ptx"), &[]).unwrap();
    let stream = cu::Stream::new(cu::StreamFlags::DEFAULT, None).unwrap();
    // SAFETY: the parameters match, and there is a weight for each row.
    unsafe { launch!(module.weigh<<<1, 64, 0, stream>>>(handles.0, handles.1)) }.unwrap();
    stream.synchronize().unwrap();
    assert_eq!(data.to_vec().unwrap(), [10.0, 20.0, 300.0]);
}
