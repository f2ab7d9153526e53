#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| permutant_fuzz::picture(bytes));
