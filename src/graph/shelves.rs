//! Lets the plans for different shapes share their packed weights.

use super::steps::{Key, Step};
use super::value::Value;
use crate::ops::custom::Shelf;
use foldhash::HashMap;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

/// It lasts as long as a plan holds it.
pub struct Shared {
    pub shelf: Shelf,
    /// A key names them by their addresses, which nothing else may take meanwhile.
    _constants: Vec<Value>,
}

#[derive(Default)]
pub struct Shelves(Mutex<HashMap<Key, Weak<Shared>>>);

fn is_known(value: &Value) -> bool {
    matches!(value, Value::Known(_))
}

impl Shelves {
    /// The shelf of all steps with this op, these arguments and these constants.
    pub fn for_step(&self, step: &Step) -> Arc<Shared> {
        let mut shelves = self.0.lock();
        let place = shelves.entry(step.key(is_known)).or_default();
        place.upgrade().unwrap_or_else(|| {
            let constants = step.inputs.iter().filter(|input| is_known(input)).cloned().collect();
            let shared = Arc::new(Shared { shelf: Shelf::default(), _constants: constants });
            *place = Arc::downgrade(&shared);
            shared
        })
    }

    pub fn forget_unused(&self) {
        self.0.lock().retain(|_, shared| shared.strong_count() > 0);
    }
}
