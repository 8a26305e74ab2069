//! A month of the shop's loads. The same day always gives the same rows.

use std::fs;
use std::io;
use std::path::Path;

use chrono::{Days, NaiveDate};
use fastrand::Rng;

pub(super) const DAYS: u64 = 30;
const PRODUCTS: &str = include_str!("../../../../examples/shop/data/products.csv");
const CUSTOMERS: u64 = 400;
/// Each customer whose id is a multiple of this has closed their account.
const CLOSED: u64 = 37;

/// What is wrong with one day's load. The shares are of its rows.
#[derive(Default)]
struct Faults {
    bad_addresses: bool,
    unknown_customers: f64,
    closed_accounts: f64,
    guests: f64,
    bad_dates: f64,
    wrong_totals: f64,
    wrong_prices: f64,
    withdrawn_products: f64,
    sent_twice: bool,
    cut_short: bool,
    /// Orders from a channel that the shop didn't have before.
    by_app: f64,
}

impl Faults {
    fn of(days_ago: u64) -> Self {
        let when = |applies: bool, share: f64| if applies { share } else { 0.0 };
        let is_rough = days_ago.is_multiple_of(3) || (13..17).contains(&days_ago);
        Self {
            bad_addresses: (6..21).contains(&days_ago),
            unknown_customers: when(is_rough, 0.015) + when(days_ago == 14, 0.3),
            closed_accounts: when(is_rough, 0.01),
            guests: if days_ago == 0 { 0.2 } else { 0.01 },
            bad_dates: when(days_ago.is_multiple_of(6), 0.01),
            wrong_totals: when(days_ago < 8, 0.025),
            wrong_prices: when(is_rough, 0.01) + when(days_ago == 0 || days_ago == 5, 0.12),
            withdrawn_products: when(days_ago.is_multiple_of(4), 0.01),
            sent_twice: days_ago == 22,
            cut_short: days_ago == 10,
            by_app: when(days_ago < 2, 0.45),
        }
    }
}

struct Product {
    sku: &'static str,
    cents: u64,
    is_on_sale: bool,
}

/// Replaces the files in `folder` with the load of `date`, which is `days_ago` before the last.
pub(super) fn write(folder: &Path, date: NaiveDate, days_ago: u64) -> io::Result<()> {
    let faults = Faults::of(days_ago);
    let (orders, lines) = sales(date, days_ago, &faults);
    fs::create_dir_all(folder)?;
    fs::write(folder.join("products.csv"), PRODUCTS)?;
    fs::write(folder.join("customers.csv"), customers(date, days_ago, &faults))?;
    fs::write(folder.join("orders.csv"), orders)?;
    fs::write(folder.join("lines.csv"), lines)
}

fn customers(date: NaiveDate, days_ago: u64, faults: &Faults) -> String {
    let mut text = "id,email,country,joined_on,state\n".to_owned();
    for id in 1..=CUSTOMERS + DAYS - days_ago {
        let at = if faults.bad_addresses && id % 53 == 5 { '.' } else { '@' };
        let country = ["DE", "DE", "FR", "FR", "NO", "SE"][Rng::with_seed(id).usize(..6)];
        let joined_on = date - Days::new(CUSTOMERS + DAYS - days_ago - id);
        let state = if id.is_multiple_of(CLOSED) { "closed" } else { "active" };
        text += &format!("{id},customer{id}{at}example.org,{country},{joined_on},{state}\n");
    }
    text
}

fn sales(date: NaiveDate, days_ago: u64, faults: &Faults) -> (String, String) {
    let (mut random, products) = (Rng::with_seed(days_ago), products());
    let mut orders = "order_id,customer_id,ordered_on,channel,status,total\n".to_owned();
    let mut lines = "order_id,line_no,sku,quantity,price\n".to_owned();
    for place in 1..=if faults.cut_short { 12 } else { random.u64(220..260) } {
        let id = (DAYS - days_ago) * 1000 + place;
        let mut total = if random.f64() < faults.wrong_totals { 1000 } else { 0 };
        for line in 1..=random.u64(1..=3) {
            let is_on_sale = random.f64() >= faults.withdrawn_products;
            let choice: Vec<_> = products.iter().filter(|product| product.is_on_sale == is_on_sale).collect();
            let (product, quantity) = (choice[random.usize(..choice.len())], random.u64(1..=4));
            // A slipped decimal point.
            let cents = if random.f64() < faults.wrong_prices { product.cents / 10 } else { product.cents };
            lines += &format!("{id},{line},{},{quantity},{}\n", product.sku, money(cents));
            total += quantity * cents;
        }
        let customer = customer(&mut random, faults);
        let ordered_on = date.format(if random.f64() < faults.bad_dates { "31/02/%Y" } else { "%d/%m/%Y" });
        let channel = if random.f64() < faults.by_app { "app" } else { ["web", "web", "shop"][random.usize(..3)] };
        let status = ["paid", "shipped"][random.usize(..2)];
        let order = format!("{id},{customer},{ordered_on},{channel},{status},{}\n", money(total));
        orders += &order.repeat(if faults.sent_twice && place <= 20 { 2 } else { 1 });
    }
    // The table's filter leaves this one out.
    orders += &format!("{},1,{},web,test,0.00\n", (DAYS - days_ago) * 1000, date.format("%d/%m/%Y"));
    (orders, lines)
}

fn customer(random: &mut Rng, faults: &Faults) -> String {
    let id = match random.u64(1..CUSTOMERS) {
        _ if random.f64() < faults.guests => return String::new(),
        _ if random.f64() < faults.unknown_customers => [9999, 9999, 9999, 0, 1204][random.usize(..5)],
        _ if random.f64() < faults.closed_accounts => CLOSED * random.u64(1..4),
        id => id + u64::from(id.is_multiple_of(CLOSED)),
    };
    id.to_string()
}

fn products() -> Vec<Product> {
    let product = |line: &'static str| match line.split(',').collect::<Vec<_>>()[..] {
        [sku, _, price, on_sale] => {
            Some(Product { sku, cents: price.replace('.', "").parse().ok()?, is_on_sale: on_sale == "true" })
        }
        _ => None,
    };
    PRODUCTS.lines().filter_map(product).collect()
}

fn money(cents: u64) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}
