//! Kernels whose every index is checked.

use serrate::custom::*;
use serrate::*;

use crate::support::*;

const SOURCE: &str = r#"
    #include <serrate.cuh>
    using namespace serrate;
    #define KERNEL(name, Handle, body) \
      extern "C" __global__ void name(Handle data, int i, int j) { body; }
    KERNEL(ragged, Ragged<int>, data[i][j] = 7)
    KERNEL(length, Ragged<int>, data[0][0] += 0 * data.len(i))
    KERNEL(pitched, Pitched<int>, data[i][j] = 7)
    KERNEL(flat, Flat<int>, data[j] = 7)
    KERNEL(arena, Arena<int>, data[j] = 7)
    KERNEL(push, Pusher<int>, data.push(i, j))
    KERNEL(pop, Popper<int>, data.pop(i, j))
    KERNEL(stack, Stacks<int>, data.push(i, j))
    KERNEL(append, Appender<int>, data.push(i, j))
"#;

#[test]
fn an_access_out_of_range_is_an_error_that_writes_nothing() {
    let module = Compiler::new().with_checks(true).compile(&device(), SOURCE).unwrap();
    assert!(module.is_checked());
    macro_rules! check {
        ($($name:literal $data:expr, $i:expr, $j:expr => $outcome:literal;)*) => {$(
            let (kernel, arguments) = (module.kernel($name).unwrap(), ($data, $i, $j));
            // SAFETY: the parameters match, and the kernel is checked. Threads write the same value.
            let outcome = unsafe { kernel.launch(Grid::covering(600), arguments) };
            let expected = if $outcome.is_empty() { "".into() } else { format!("`{}` used {}", $name, $outcome) };
            assert_eq!(outcome.err().map(|error| error.to_string()).unwrap_or_default(), expected);
        )*};
    }

    let mut rows = ragged(&[&[1, 2], &[], &[3]]);
    let mut grid = PitchedDeviceArray::<i32>::zeros(&device(), 2, 3).unwrap();
    let mut flat = vector(&[0, 0]);
    let mut growable = GrowableRows::<i32>::uniform(&device(), 2, 5).unwrap();
    check! {
        "ragged" &mut rows, 0, 2 => "position 2 of row 0, whose positions are 0..2";
        "ragged" &mut rows, 1, 0 => "position 0 of row 1, whose positions are 0..0";
        "ragged" &mut rows, 2, -1 => "position -1 of row 2, whose positions are 0..1";
        "ragged" &mut rows, 3, 0 => "row 3, but the rows are 0..3";
        "ragged" numbered_from(10, &mut rows), 9, 0 => "row 9, but the rows are 10..13";
        "ragged" numbered_from(10, &mut rows), 10, 1 => "";
        "length" &mut rows, -1, 0 => "row -1, but the rows are 0..3";
        "pitched" &mut grid, 0, 3 => "position 3 of row 0, whose positions are 0..3";
        "pitched" &mut grid, i32::MAX, 0 => "row 2147483647, but the rows are 0..2";
        "flat" numbered_from(5, &mut flat), 0, 4 => "position 4 of row 0, whose positions are 5..7";
        "arena" &mut Arena::<i32>::new(&device(), 4).unwrap(), 0, 4
            => "position 4 of row 0, whose positions are 0..4";
        "push" &mut growable, 2, 0 => "row 2, but the rows are 0..2";
        "pop" &mut growable, 2, 0 => "row 2, but the rows are 0..2";
        "stack" &mut growable, 2, 0 => "row 2, but the rows are 0..2";
        "append" &mut AppendedRows::<i32>::new(&device(), 2, 9).unwrap(), 2, 0
            => "row 2, but the rows are 0..2";
    }
    assert_eq!(rows.to_vec().unwrap(), [1, 7, 3]);
    assert_eq!((grid.to_vec().unwrap(), flat.to_vec().unwrap()), (vec![0; 6], vec![0; 2]));
    assert_eq!(growable.freeze().unwrap().elements(), 0);
}
