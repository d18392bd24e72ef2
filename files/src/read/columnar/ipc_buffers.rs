//! What the compressed buffers of an Arrow message claim to unpack to.

use anyhow::Result;
use arrow_ipc::{Message, MetadataVersion};
use serrate::arrow_60::arrow_schema::{DataType, Schema, UnionMode};

use crate::read::contain::{self, LARGEST_AT_ONCE};

/// Fails if the buffers of the top-level `fields`, which are in order, would pass the limit.
pub fn check_claims(
    message: &Message,
    body: &[u8],
    schema: &Schema,
    fields: &[usize],
) -> Result<()> {
    let dictionary = message.header_as_dictionary_batch().and_then(|batch| batch.data());
    let batch = dictionary.or(message.header_as_record_batch());
    let Some(batch) = batch.filter(|batch| batch.compression().is_some()) else { return Ok(()) };

    let mut views = batch.variadicBufferCounts().into_iter().flatten();
    let mut counter = Counter { version: message.version(), views: &mut views };
    let mut buffers = batch.buffers().into_iter().flatten();
    let mut total = 0usize;
    let mut check = |buffer: &arrow_ipc::Buffer| {
        let start = body.get(buffer.offset() as usize..).filter(|_| buffer.length() > 0);
        // A buffer starts with its size once unpacked, or with -1 if it is not packed.
        let claim = start.and_then(<[u8]>::first_chunk).map_or(0, |&size| i64::from_le_bytes(size));
        let claim = usize::try_from(claim).unwrap_or(0);
        total = total.saturating_add(claim);
        contain::expect_room(claim.max(total / LARGEST_AT_ONCE as usize), 1)
    };
    if dictionary.is_none() {
        for (number, field) in schema.fields().iter().enumerate() {
            let mut own = buffers.by_ref().take(counter.buffers(field.data_type()));
            match fields.binary_search(&number) {
                Ok(_) => own.try_for_each(&mut check)?,
                Err(_) => own.for_each(drop),
            }
        }
    }
    buffers.try_for_each(check)
}

struct Counter<'a> {
    version: MetadataVersion,
    /// How many more buffers each array of string views has.
    views: &'a mut dyn Iterator<Item = i64>,
}

impl Counter<'_> {
    /// As Arrow's columnar format lays them out, with those of any inner arrays.
    fn buffers(&mut self, data_type: &DataType) -> usize {
        use DataType::*;
        let (own, inner): (usize, Vec<_>) = match data_type {
            Null => (0, Vec::new()),
            Binary | LargeBinary | Utf8 | LargeUtf8 => (3, Vec::new()),
            BinaryView | Utf8View => {
                ((self.views.next().unwrap_or(0) as usize).saturating_add(2), Vec::new())
            }
            FixedSizeList(item, _) => (1, vec![item]),
            List(item) | LargeList(item) | Map(item, _) => (2, vec![item]),
            ListView(item) | LargeListView(item) => (3, vec![item]),
            Struct(fields) => (1, fields.iter().collect()),
            RunEndEncoded(ends, values) => (0, vec![ends, values]),
            Union(fields, mode) => (
                1 + usize::from(*mode == UnionMode::Dense)
                    + usize::from(self.version < MetadataVersion::V5),
                fields.iter().map(|(_, field)| field).collect(),
            ),
            _ => (2, Vec::new()),
        };
        inner.iter().fold(own, |sum, field| sum.saturating_add(self.buffers(field.data_type())))
    }
}
