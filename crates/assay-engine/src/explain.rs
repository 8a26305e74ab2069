//! A table's plan, for people.

use assay_model::counted;
use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode};
use datafusion::logical_expr::{Expr, ident};

use crate::bind::{BoundTable, Job, Scoped, Verdict};
use crate::error::Result;

pub(crate) fn describe(job: &Job, bound: &Result<BoundTable>) -> String {
    let bound = match bound {
        Ok(bound) => bound,
        Err(error) => return format!("{}: {error}\n", job.table.name),
    };
    let table = &bound.view.relation.table;
    let (rows, parts) = (counted(table.rows(), "row"), counted(table.parts().len() as u64, "part"));
    let mut lines = vec![format!("{}: {rows} in {parts}, judged in one pass", job.table.name)];
    lines.extend(bound.view.filters.iter().map(|filter| format!("  keeps rows where {}", readable(filter))));

    let mut lookups: Vec<_> = bound.probes().into_iter().collect();
    lookups.sort_by_key(|probe| probe.lookup.id);
    for probe in lookups {
        let keys: Vec<_> = probe.keys.iter().map(|key| key.expr.to_string()).collect();
        let way = match (keys.is_empty(), bound.view.relation.context.is_tuned()) {
            (true, _) => "read by row".to_owned(),
            (_, true) => format!("probed with ({})", keys.join(", ")),
            (_, false) => format!("joined on ({})", keys.join(", ")),
        };
        lines.push(indented(&format!("{:?}, {way}: {}", probe.lookup, probe.lookup), 1));
    }
    lines.extend(
        bound
            .figures
            .all()
            .iter()
            .map(|figure| indented(&format!("figures from\n{}", figure.plan.display_indent()), 1)),
    );

    let names = job.checks.iter().map(|check| &check.name).chain(job.analyzers.iter().map(|analyzer| &analyzer.name));
    for (name, entry) in names.zip(&bound.entries) {
        lines.push(format!("  check {name}"));
        check(&entry.bound, entry.reads_sensitive, 2, &mut lines);
    }
    lines.join("\n") + "\n"
}

fn check(bound: &Result<Scoped>, reads_sensitive: bool, depth: usize, lines: &mut Vec<String>) {
    let Scoped { filters, check: bound } = match bound {
        Ok(scoped) => scoped,
        Err(error) => {
            return lines.push(indented(&format!("error: {}", error.for_report(reads_sensitive).message), depth));
        }
    };
    let verdict = match &bound.verdict {
        Verdict::WholeTable => "judges the whole table".to_owned(),
        Verdict::Rows(verdict) => format!("fails where {}", readable(verdict)),
        Verdict::Combined(_) => "fails the rows that its operands decide".to_owned(),
    };
    let fallback =
        bound.fallback.as_ref().map(|_| "if a joined key repeats, a row takes its worst pairing instead".to_owned());
    let steps =
        filters.iter().map(|filter| format!("applies where {}", readable(filter))).chain([verdict]).chain(fallback);
    lines.extend(steps.map(|step| indented(&step, depth)));
    for operand in &bound.operands {
        lines.push(indented("operand", depth));
        check(operand, reads_sensitive, depth + 1, lines);
    }
}

/// DataFusion prints the operand of `NOT` or `IS` without parentheses, which reads as another expression.
fn readable(expr: &Expr) -> String {
    let is_unary = |expr: &Expr| {
        matches!(expr, Expr::Not(_) | Expr::IsTrue(_) | Expr::IsNotTrue(_) | Expr::IsNull(_) | Expr::IsNotNull(_))
    };
    let enclose = |operand: Expr| {
        let is_compound = is_unary(&operand) || matches!(operand, Expr::BinaryExpr(_) | Expr::InList(_));
        Ok(if is_compound { Transformed::yes(ident(format!("({operand})"))) } else { Transformed::no(operand) })
    };
    let enclosed = expr
        .clone()
        .transform_up(|expr| if is_unary(&expr) { expr.map_children(enclose) } else { Ok(Transformed::no(expr)) });
    enclosed.data().as_ref().unwrap_or(expr).to_string()
}

fn indented(text: &str, depth: usize) -> String {
    let margin = "  ".repeat(depth);
    format!("{margin}{}", text.replace('\n', &format!("\n{margin}  ")))
}
