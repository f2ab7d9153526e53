//! Huge counts, kept as powers of primes so that dividing factorials costs nothing.

use num_bigint::BigUint;

/// A product of small numbers and their inverses. The default is 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factorisation {
    /// Each prime with its exponent, ascending.
    exponents: Vec<(usize, i64)>,
}

impl Factorisation {
    pub fn times(&mut self, factor: usize) {
        self.times_power(factor, 1);
    }

    pub fn over(&mut self, divisor: usize) {
        self.times_power(divisor, -1);
    }

    pub fn times_power(&mut self, base: usize, exponent: i64) {
        for (prime, count) in prime_factors(base) {
            let more = i64::from(count) * exponent;
            match self.exponents.binary_search_by_key(&prime, |known| known.0) {
                Ok(at) => self.exponents[at].1 += more,
                Err(at) => self.exponents.insert(at, (prime, more)),
            }
        }
    }

    /// Multiplies by the number of orders of things that come in classes of these sizes.
    pub fn times_orders(&mut self, classes: impl IntoIterator<Item = usize>) {
        let mut placed = 0;
        for nth in classes.into_iter().flat_map(|size| 1..=size) {
            placed += 1;
            self.times(placed);
            self.over(nth);
        }
    }

    /// The product, which must be whole.
    pub fn value(&self) -> BigUint {
        let power = |&(prime, exponent): &(usize, i64)| {
            BigUint::from(prime).pow(u32::try_from(exponent).expect("a count is whole"))
        };
        self.exponents.iter().map(power).product()
    }
}

/// The natural logarithm of the orders of so many things.
pub(crate) fn log_factorial(count: usize) -> f64 {
    (2..=count).map(|n| (n as f64).ln()).sum()
}

/// The primes that divide `number`, ascending, each with its exponent.
pub(crate) fn prime_factors(mut number: usize) -> impl Iterator<Item = (usize, u32)> {
    let mut prime = 2;
    std::iter::from_fn(move || {
        if number < 2 {
            return None;
        }
        while !number.is_multiple_of(prime) {
            prime = if prime * prime > number { number } else { prime + 1 };
        }
        let mut count = 0;
        while number.is_multiple_of(prime) {
            number /= prime;
            count += 1;
        }
        Some((prime, count))
    })
}
