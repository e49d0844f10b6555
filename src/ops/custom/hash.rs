//! libnd4j's hash of an op's name. SameDiff files store these values, so they can never change.

const MULTIPLIER: u64 = 7664345821815920749;

const BYTE_CODES: [u64; 256] = {
    let (mut codes, mut state, mut step) = ([0; 256], 0x544B2FBACAAF1684u64, 0);
    while step < 256 * 31 {
        state ^= state >> 7;
        state ^= state << 11;
        state ^= state >> 10;
        codes[step / 31] = state;
        step += 1;
    }
    codes
};

pub fn hash(name: &[u8]) -> i64 {
    // Each byte counts as a 16-bit character.
    let bytes = name.iter().flat_map(|&byte| [byte, 0]);
    bytes.fold(0xBB40E64DA205B064u64, |hash, byte| hash.wrapping_mul(MULTIPLIER) ^ BYTE_CODES[usize::from(byte)]) as i64
}
