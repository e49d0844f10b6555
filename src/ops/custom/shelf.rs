//! What plans have made of their constants, for other plans with the same constants to share.

use crate::error::Result;
use parking_lot::Mutex;
use std::any::Any;
use std::sync::Arc;

/// Each item is under the number of the input that it was made from.
#[derive(Default)]
pub struct Shelf(Mutex<Vec<(usize, Arc<dyn Any + Send + Sync>)>>);

impl Shelf {
    pub(super) fn get_or_make<T: Send + Sync + 'static>(
        &self,
        input: usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut items = self.0.lock();
        if let Some((_, item)) = items.iter().find(|(own, _)| *own == input) {
            return Ok(item.clone().downcast().expect("an op makes one kind of thing from an input"));
        }
        let item = Arc::new(make()?);
        items.push((input, item.clone()));
        Ok(item)
    }
}
