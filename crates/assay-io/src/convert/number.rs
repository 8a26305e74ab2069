//! Numbers from text.

/// The digits that an exact number can hold.
pub(crate) const MAX_DIGITS: u8 = 38;

/// A number read from text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// `digits` × 10<sup>−`scale`</sup>.
    Exact { digits: i128, scale: u8 },
    /// NaN, an infinity, or a number that 38 digits can't hold.
    Float(f64),
}

impl Number {
    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(value) => value,
            // Both operands are exact as floats, so the one division rounds correctly.
            Self::Exact { digits, scale } if digits.unsigned_abs() < 1 << 53 && scale <= 18 => {
                digits as i64 as f64 / 10_i64.pow(scale.into()) as f64
            }
            Self::Exact { digits, scale } => format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN),
        }
    }

    /// Its digits at `target` decimal places, if that loses nothing.
    pub fn at_scale(self, target: u8) -> Option<i128> {
        let Self::Exact { digits, scale } = self else { return None };
        let factor = 10_i128.checked_pow(scale.abs_diff(target).into())?;
        if scale <= target { digits.checked_mul(factor) } else { (digits % factor == 0).then(|| digits / factor) }
    }
}

/// Reads a number leniently: outer spaces, `+1`, `007`, `.5`, `1e3`, `NaN` and `inf`. Thousands separators are
/// refused, since `1,234` and `1.234` each have two readings.
pub fn parse_number(text: &str, decimal_comma: bool) -> Option<Number> {
    let text = text.trim();
    let Some(numeral) = Numeral::split(text, decimal_comma) else {
        let value: f64 = is_non_finite(text).then(|| text.parse().ok())??;
        return Some(Number::Float(if value.is_nan() { f64::NAN } else { value }));
    };
    numeral.exact().or_else(|| {
        let value: f64 = text.replace(',', ".").parse().ok()?;
        // Zero is always exact, so a zero here has underflowed.
        (value.is_finite() && value != 0.0).then_some(Number::Float(value))
    })
}

pub(crate) fn is_non_finite(text: &str) -> bool {
    let word = text.strip_prefix(['-', '+']).unwrap_or(text);
    ["nan", "inf", "infinity"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The pieces of a number as it was written.
pub(crate) struct Numeral<'a> {
    pub sign: Option<u8>,
    pub whole: &'a [u8],
    pub fraction: Option<&'a [u8]>,
    pub exponent: Option<&'a str>,
}

impl<'a> Numeral<'a> {
    pub fn split(text: &'a str, decimal_comma: bool) -> Option<Self> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let sign = text.bytes().next().filter(|byte| matches!(byte, b'-' | b'+'));
        let (whole, rest) = digits(&text[usize::from(sign.is_some())..]);
        let (fraction, rest) = match rest.strip_prefix(if decimal_comma { ',' } else { '.' }).map(digits) {
            Some((fraction, rest)) => (Some(fraction.as_bytes()), rest),
            None => (None, rest),
        };
        let exponent = match rest {
            "" => None,
            _ => Some(rest.strip_prefix(['e', 'E']).filter(|exponent| exponent.parse::<i16>().is_ok())?),
        };
        let has_digits = !whole.is_empty() || fraction.is_some_and(|fraction| !fraction.is_empty());
        has_digits.then_some(Self { sign, whole: whole.as_bytes(), fraction, exponent })
    }

    /// The number at the scale in which it was written, or without its trailing zeros if only that fits.
    pub fn exact(&self) -> Option<Number> {
        let fraction = self.fraction.unwrap_or_default();
        self.exact_with(fraction).or_else(|| {
            let zeros = fraction.iter().rev().take_while(|&&digit| digit == b'0').count();
            self.exact_with(&fraction[..fraction.len() - zeros])
        })
    }

    fn exact_with(&self, fraction: &[u8]) -> Option<Number> {
        const LIMIT: i128 = 10_i128.pow(MAX_DIGITS as u32);
        let mut digits = 0_i128;
        for digit in self.whole.iter().chain(fraction) {
            if digits >= LIMIT / 10 {
                return None;
            }
            digits = digits * 10 + i128::from(digit - b'0');
        }
        let exponent: i64 = self.exponent.map_or(Some(0), |exponent| exponent.parse().ok())?;
        let mut scale = fraction.len() as i64 - exponent;
        if digits == 0 {
            scale = scale.clamp(0, MAX_DIGITS.into());
        } else if scale < 0 {
            digits = digits.checked_mul(10_i128.checked_pow(-scale as u32)?).filter(|&digits| digits < LIMIT)?;
            scale = 0;
        }
        let scale = u8::try_from(scale).ok().filter(|&scale| scale <= MAX_DIGITS)?;
        Some(Number::Exact { digits: if self.sign == Some(b'-') { -digits } else { digits }, scale })
    }

    /// The count of digits from the first that isn't zero to the last that isn't.
    pub fn significant_digits(&self) -> usize {
        let digits = self.whole.iter().chain(self.fraction.unwrap_or_default()).skip_while(|&&digit| digit == b'0');
        digits.enumerate().filter(|&(_, &digit)| digit != b'0').last().map_or(0, |(place, _)| place + 1)
    }
}
