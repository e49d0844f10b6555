//! A map that only grows. It takes no lock, so it is safe to use in the child of a `fork`.

use once_cell::race::OnceBox;
use std::borrow::Borrow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// A hash trie: each entry has four children, chosen by the next two bits of the key's hash.
pub struct InternTable<K, V>(OnceBox<Entry<K, V>>);

struct Entry<K, V> {
    key: K,
    value: V,
    children: [OnceBox<Entry<K, V>>; 4],
}

impl<K, V> InternTable<K, V> {
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// The entry for `key`. If threads race to insert it, all get the winner's.
    pub fn get_or_insert<Q>(&self, key: &Q, value: impl Fn() -> V) -> (&K, &V)
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        let mut hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
        let mut slot = &self.0;
        loop {
            let entry = slot
                .get_or_init(|| Box::new(Entry { key: key.to_owned(), value: value(), children: Default::default() }));
            if entry.key.borrow() == key {
                return (&entry.key, &entry.value);
            }
            hash = hash.rotate_left(2);
            slot = &entry.children[hash as usize % 4];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_share_one_entry_per_key() {
        let table = InternTable::<u32, u32>::new();
        let intern_all = || (0..5000).map(|key| table.get_or_insert(&key, || key * 2).1).collect::<Vec<_>>();
        let (ours, theirs) = std::thread::scope(|scope| {
            let other = scope.spawn(intern_all);
            (intern_all(), other.join().unwrap())
        });
        for (key, (a, b)) in (0..).zip(ours.into_iter().zip(theirs)) {
            assert!(std::ptr::eq(a, b) && *a == key * 2);
        }
    }
}
