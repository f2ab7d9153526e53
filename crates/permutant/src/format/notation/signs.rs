//! The competition notations of the Square-1, the Megaminx and the Clock. KPuzzle definitions give
//! their moves reserved names, and only a puzzle with those names reads them.

/// The moves that `text` starts with, each with its amount, and the bytes that they take: `/`,
/// `(1, -3)`, `R++` or `UR4-`.
pub(crate) fn signed_terms<M>(
    text: &str,
    named: impl Fn(&str) -> Option<M>,
) -> Option<(Vec<(M, i64)>, usize)> {
    let head = &text[..text.char_indices().nth(24).map_or(text.len(), |(end, _)| end)];
    if head.starts_with('/') {
        return Some((vec![(named("_SLASH_")?, 1)], 1));
    }
    let (mut terms, length) = match head.strip_prefix('(') {
        Some(inside) => {
            let pair = inside.split_once(')')?.0;
            let (top, bottom) = pair.split_once(',')?;
            let term =
                |name, amount: &str| Some((named(name)?, amount.trim().parse::<i32>().ok()?));
            (vec![term("U_SQ_", top)?, term("D_SQ_", bottom)?], pair.len() + 2)
        }
        None => {
            let (word, signs) = head.split_at(head.find(['+', '-'])?);
            let family = word.trim_end_matches(|c: char| c.is_ascii_digit());
            let sign = if signs.starts_with('+') { 1 } else { -1 };
            if family == word && (signs.starts_with("++") || signs.starts_with("--")) {
                (vec![(named(&format!("{family}_PLUSPLUS_"))?, sign)], word.len() + 2)
            } else {
                let amount: i32 = word[family.len()..].parse().ok()?;
                (vec![(named(&format!("{family}_PLUS_"))?, sign * amount)], word.len() + 1)
            }
        }
    };
    terms.retain(|&(_, amount)| amount != 0);
    Some((terms.into_iter().map(|(base, amount)| (base, amount.into())).collect(), length))
}
