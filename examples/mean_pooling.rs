//! Masked mean pooling and attention pooling: from a padded batch of token vectors to one vector for each sentence.
//!
//! ```sh
//! cargo run --release --features cuda --example mean_pooling [SENTENCES.txt]
//! ```
//!
//! The file has a sentence on each line. Each word gets a made-up vector, so two sentences come out
//! alike when they share words.

use std::collections::HashMap;
use std::iter::zip;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serrate::ndarray::{Array1, Array2};
use serrate::{
    Device, DeviceVector, PitchedDeviceArray, PitchedRef, RaggedDeviceArray, RaggedRef, VectorRef,
};

const DIMENSIONS: usize = 64;
/// Longer sentences are cut, as a model would cut them.
const MOST_TOKENS: usize = 64;
/// The token that fills up short sentences. Its vector is not zero, so it must be masked.
const PADDING: u32 = 0;

const BUILT_IN: &str = "\
The cat sat on the mat.
Rain is likely tomorrow, with a cold wind from the north.
Hello!
A dog sat on the mat, next to the cat.
Rows of unequal length waste memory when they are padded to the longest.
The wind blew the cat off the roof.";

fn main() -> Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => {
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => BUILT_IN.to_owned(),
    };
    let lines: Vec<_> = text.lines().filter(|line| words(line).next().is_some()).collect();
    ensure!(!lines.is_empty(), "the file has no words");
    let (sentences, vocabulary) = tokenize(&lines);
    let mut random = fastrand::Rng::with_seed(1);
    let table = Array2::from_shape_simple_fn((vocabulary, DIMENSIONS), || random.f32() - 0.5);

    // What a model hands over: a mask, and a vector for every slot of the padded batch.
    let device = Device::best()?;
    let batch = RaggedDeviceArray::from_rows(&device, &sentences)?.to_pitched(PADDING)?;
    let mask = batch.not_equal(PADDING)?;
    let embeddings = PitchedDeviceArray::from_ndarray(&device, &table)?;
    let tokens = embeddings.gather_rows(&batch)?;

    let query = Array1::from_shape_simple_fn(DIMENSIONS, || random.f32() - 0.5);

    let kept = kept_slots(&mask)?;
    let pooled = tokens.bag_mean(&kept)?;
    let attended = attention_pool(&tokens, &kept, &DeviceVector::from_ndarray(&device, &query)?)?;

    // With a query of zeros, attention is the mean.
    for (found, query) in [(&pooled, Array1::zeros(DIMENSIONS)), (&attended, query)] {
        for (i, (found, sentence)) in zip(found.to_rows()?, &sentences).enumerate() {
            for (found, expected) in zip(found, with_loops(&table, sentence, &query)) {
                let agree = (found - expected).abs() <= 1e-5;
                ensure!(agree, "sentence {i} has {found}, but plain loops give {expected}");
            }
        }
    }
    println!(
        "{} sentences, padded to {} tokens, on {}",
        batch.rows(),
        batch.width(),
        device.name()
    );
    println!("Both poolings agree with plain loops. The closest to the first, by cosine:");
    let directions = pooled.row_normalize_l2()?;
    let first = directions.select_rows(&vec![0; lines.len()])?;
    let (cosines, closest) = directions.row_dot(&first)?.row_top_k(3)?;
    for (cosine, i) in zip(cosines.to_vec()?, closest.to_vec()?) {
        println!("  {cosine:.2}  {:.80}", lines[i as usize].trim());
    }
    Ok(())
}

/// For each row of the mask, the numbers of its set slots. Any mask will do: padding may be on the
/// left, on the right or in between.
fn kept_slots(mask: &PitchedRef<u8>) -> serrate::Result<RaggedDeviceArray<usize>> {
    let slots = DeviceVector::arange(mask.device(), 0..mask.elements())?;
    slots.as_pitched(mask.rows(), mask.width(), mask.width())?.filter(mask)
}

/// A mean in which each token counts by the softmax of its product with the query.
fn attention_pool(
    tokens: &PitchedRef<f32>,
    kept: &RaggedRef<usize>,
    query: &VectorRef<f32>,
) -> serrate::Result<PitchedDeviceArray<f32>> {
    let scores = tokens.mul(query.per_column())?.row_sum()?;
    tokens.bags(kept).weighted(&scores.gather(kept)?.row_softmax()?).sum()
}

fn with_loops(table: &Array2<f32>, sentence: &[u32], query: &Array1<f32>) -> Array1<f32> {
    let (mut sum, mut total) = (Array1::zeros(DIMENSIONS), 0.0);
    for vector in sentence.iter().map(|&token| table.row(token as usize)) {
        let weight = vector.dot(query).exp();
        sum.scaled_add(weight, &vector);
        total += weight;
    }
    sum / total
}

/// Each line's tokens, and how many different tokens there are, with the padding.
fn tokenize(lines: &[&str]) -> (Vec<Vec<u32>>, usize) {
    let mut tokens = HashMap::from([(String::new(), PADDING)]);
    let mut token_of = |word| {
        let next = tokens.len() as u32;
        *tokens.entry(word).or_insert(next)
    };
    let sentence = |line: &&str| words(line).take(MOST_TOKENS).map(&mut token_of).collect();
    (lines.iter().map(sentence).collect(), tokens.len())
}

fn words(line: &str) -> impl Iterator<Item = String> {
    line.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}
