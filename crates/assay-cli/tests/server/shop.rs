//! The data that most of these tests share.

use crate::support::Site;

pub const ORDERS: &str = "id,customer,amount,email\n1,1,10,a@example.org\n2,2,60,b@example.org\n3,9,200,not-an-address\n4,1,,d@example.org\n";
const CUSTOMERS: &str = "id,state,contact\n1,active,e@example.org\n2,closed,nobody\n";
const TABLES: &str = "
version: 1
tables:
  shop.main.customers: {source: customers.csv}
  shop.main.orders:
    source: orders.csv
";

/// Two tables with no checks.
pub fn unchecked() -> Site {
    with_orders("")
}

/// The same, with more keys for `shop.main.orders`, and after those, more of the project.
pub fn with_orders(keys: &str) -> Site {
    Site::with(&[("assay.yaml", &format!("{TABLES}{keys}\n")), ("orders.csv", ORDERS), ("customers.csv", CUSTOMERS)])
}
