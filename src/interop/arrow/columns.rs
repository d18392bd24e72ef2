//! The columns that a schema has, down through its structs and lists.

use arrow_schema::{DataType, FieldRef, Schema};

use super::numbers::dtype_of;
use crate::DType;

/// A column of a schema that has no struct left in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArrowColumn {
    /// With the names of the structs around it, and dots.
    pub name: String,
    /// What its values are read as, unless we cannot hold them.
    pub dtype: Option<DType>,
    /// How many lists lie around its values.
    pub depth: usize,
    /// The Arrow type of its values.
    pub data_type: DataType,
    /// The number of its field in the schema, and then in each struct.
    pub(super) route: Vec<usize>,
    /// For each struct, where its name ends and how many lists lie outside it.
    pub(super) structs: Vec<(usize, usize)>,
}

impl ArrowColumn {
    /// Whether the items of their `depth`th lists, which both have, belong together. They do if that
    /// is one list, or if both are lists with no struct in them and fields of one struct.
    pub(super) fn is_aligned_with(&self, other: &Self, depth: usize) -> bool {
        let structs_outside =
            |column: &Self| column.structs.partition_point(|&(_, lists)| lists < depth);
        let outside = structs_outside(self);
        let is_plain = |column: &Self| outside > 0 && column.structs.len() == outside;
        let fields = if is_plain(self) && is_plain(other) { outside } else { outside + 1 };
        outside == structs_outside(other) && self.route[..fields] == other.route[..fields]
    }
}

/// Every column, in the schema's order, which is also that of a Parquet file's leaves unless it has maps.
///
/// ```
/// # use serrate::{*, arrow_60::{columns, arrow_schema::{DataType, Field, Schema}}};
/// let muon = DataType::Struct(vec![Field::new("pt", DataType::Float32, true)].into());
/// let schema = Schema::new(vec![Field::new("muons", DataType::new_list(muon, true), true)]);
/// let pt = &columns(&schema)[0];
/// assert_eq!((&*pt.name, pt.dtype, pt.depth), ("muons.pt", Some(DType::F32), 1));
/// ```
pub fn columns(schema: &Schema) -> Vec<ArrowColumn> {
    let (name, route, structs) = Default::default();
    let top =
        ArrowColumn { name, dtype: None, depth: 0, data_type: DataType::Null, route, structs };
    let mut all = Vec::new();
    add_fields(schema.fields(), &top, &mut all);
    all
}

fn add_fields(fields: &[FieldRef], outer: &ArrowColumn, all: &mut Vec<ArrowColumn>) {
    for (number, field) in fields.iter().enumerate() {
        let (mut column, mut data_type) = (outer.clone(), field.data_type());
        column.name += field.name();
        column.route.push(number);
        while let Some(item) = item_of(data_type) {
            (data_type, column.depth) = (item.data_type(), column.depth + 1);
        }
        if let DataType::Struct(members) = data_type {
            column.structs.push((column.name.len(), column.depth));
            column.name.push('.');
            add_fields(members, &column, all);
        } else {
            all.push(ArrowColumn {
                dtype: dtype_of(data_type),
                data_type: data_type.clone(),
                ..column
            });
        }
    }
}

/// The field of a list's items, for any kind of list.
pub fn item_of(data_type: &DataType) -> Option<&FieldRef> {
    match data_type {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}
