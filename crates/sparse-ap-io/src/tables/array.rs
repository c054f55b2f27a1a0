//! An array as a table.

use crate::arrays::array::Array;
use crate::error::Result;
use crate::tables::keys::Id;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{ReadRows, TableReader, in_row};
use crate::tables::schema::{Kind, SAMPLE, SampleCell, Schema};

pub(crate) struct ArrayTable {
    array: Array,
    schema: Schema,
}

impl Array {
    pub(crate) fn into_table(self) -> Result<ArrayTable> {
        let array = if self.rows == 1 && self.columns != 3 { self.transposed()? } else { self };
        let sampled = array.rows.min(SAMPLE);
        let cell = |row: usize, column: usize| array.values[row * array.columns + column];
        let kind = |column| {
            if (0..sampled).all(|row| cell(row, column).fract() == 0.0) {
                Kind::Integer
            } else {
                Kind::Real
            }
        };
        let kinds = (0..array.columns.min(array.values.len())).map(kind).collect();
        let schema = Schema {
            rows: Some(array.rows),
            ..Schema::new(None, kinds, sampled, |r, c| Some(SampleCell::new(Some(cell(r, c)), b"")))
        };
        Ok(ArrayTable { array, schema })
    }
}

impl TableReader for ArrayTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(self: Box<Self>, plan: &ReadPlan) -> Result<ReadRows> {
        let Self { array, schema } = *self;
        let is_everything = plan.numbers.iter().copied().eq(0..array.columns);
        let mut all = ReadRows::new(plan);
        let interner = plan.known_ids();
        all.reserve(if is_everything && plan.ids.is_empty() { 0 } else { array.rows })?;
        for row in array.values.chunks(array.columns.max(1)) {
            let place = in_row(all.rows);
            for (slot, &column) in plan.ids.iter().enumerate() {
                let key = plan.key_of(column, Id::Real(row[column]), &interner);
                all.ids[slot].push(key.map_err(&place)?);
            }
            for &column in &plan.numbers {
                let number =
                    plan.checked(row[column], column, &schema, |c| Some(row[c])).map_err(&place)?;
                if !is_everything {
                    all.numbers.push(number);
                }
            }
            all.rows += 1;
        }
        if is_everything {
            all.numbers = array.values;
        }
        all.filter(plan)?;
        all.interner = interner.finish(&mut all.ids);
        Ok(all)
    }
}
