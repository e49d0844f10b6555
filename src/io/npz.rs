//! Named arrays as a zip archive of npy files.

use super::{failure, file, npy};
use crate::array::{Array, View};
use crate::error::Result;
use indexmap::IndexMap;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const SUFFIX: &str = ".npy";
const MAX_ENTRIES: usize = 1 << 20;
const MAX_NAME: usize = u16::MAX as usize - SUFFIX.len();

/// Deflate spends at least two bits on a match of at most 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// An open npz file. Each array is read when it is asked for.
pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    size: u64,
    /// The arrays' names in the archive's order, each with the index of its entry.
    entries: IndexMap<String, usize>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, size) = file::open(path)?;
        let zip = ZipArchive::new(BufReader::new(file))
            .map_err(|error| error!("it is not an npz file, or it is truncated or damaged ({error})"))?;
        ensure!(zip.len() <= MAX_ENTRIES, "it has {} entries; the limit is {MAX_ENTRIES}", zip.len());
        let mut entries = IndexMap::new();
        for (index, name) in zip.file_names().enumerate() {
            entries.extend(name.map_err(failure)?.strip_suffix(SUFFIX).map(|name| (name.to_owned(), index)));
        }
        Ok(Self { zip, size, entries })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn load(&mut self, name: &str) -> Result<Array> {
        let Some(&index) = self.entries.get(name) else {
            let known: Vec<_> = self.names().take(10).collect();
            bail!("there is no array named {name:?}; the archive has {}, starting with {known:?}", self.entries.len())
        };
        self.read_entry(index).map_err(|error| error.within(format_args!("{name}{SUFFIX}")))
    }

    fn read_entry(&mut self, index: usize) -> Result<Array> {
        let mut entry = self.zip.by_index(index).map_err(failure)?;
        let (size, packed) = (entry.size(), entry.compressed_size());
        let held = self.size.saturating_sub(entry.data_start().unwrap_or(0));
        ensure!(packed <= held, "the entry claims to take {packed} bytes of the file, but {held} follow its start");
        let ratio = if entry.compression() == CompressionMethod::Stored { 1 } else { MAX_DEFLATE_RATIO };
        ensure!(size <= packed.saturating_mul(ratio), "the entry claims {size} bytes, more than its {packed} can hold");

        let array = npy::read(&mut entry, size)?;
        // The checksum is compared on reaching the end.
        io::copy(&mut entry.take(size), &mut io::sink()).map_err(failure)?;
        Ok(array)
    }
}

pub fn save(path: &Path, arrays: &[(&str, View)], compress: bool) -> Result {
    ensure!(arrays.len() <= MAX_ENTRIES, "there are {} arrays; the limit is {MAX_ENTRIES}", arrays.len());
    let (mut seen, mut images) = (HashSet::new(), Vec::new());
    for (name, array) in arrays {
        ensure!(name.len() <= MAX_NAME, "a name has {} bytes; the limit is {MAX_NAME}", name.len());
        ensure!(seen.insert(name), "two arrays are named {name:?}");
        images.push((name, npy::Image::of(array).map_err(|error| error.within(name))?));
    }
    let method = if compress { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    // As NumPy does, give every entry room for 64-bit sizes.
    let options = SimpleFileOptions::default().compression_method(method).large_file(true);
    file::replace(path, |file| {
        let mut zip = ZipWriter::new(DeferringSink { file, position: 0, end: 0, outcome: Ok(()) });
        for (name, image) in images {
            zip.start_file(format!("{name}{SUFFIX}"), options).map_err(failure)?;
            image.write(&mut zip)?;
        }
        zip.finish().map_err(failure)?.outcome.map_err(failure)
    })
}

/// Keeps a write error for the end. A `ZipWriter` that sees one prints to standard error when it is dropped.
struct DeferringSink<'a> {
    file: &'a File,
    position: u64,
    end: u64,
    outcome: io::Result<()>,
}

impl Write for DeferringSink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.outcome.is_ok() {
            self.outcome = self.file.write_all_at(bytes, self.position);
        }
        self.position += bytes.len() as u64;
        self.end = self.end.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for DeferringSink<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => self.end.saturating_add_signed(step),
        };
        Ok(self.position)
    }
}
