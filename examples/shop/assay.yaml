# yaml-language-server: $schema=../../schema/assay.schema.json
#
# A made-up tea shop with planted faults; README.md lists them.
version: 1
defaults: {gate: reject}

tables:
  customers:
    source: data/customers.csv
    key: [id]
    columns:
      email: {sensitive: true}
    checks:
      - {rule: unique, with: {columns: [id]}, gate: block}
      - {rule: has_format, with: {column: email, format: email}, gate: warn, severity: low}

  products:
    source: data/products.csv

  orders:
    source: data/orders.csv
    key: [order_id]
    filter: status <> 'test'
    columns:
      ordered_on: {type: date, format: "%d/%m/%Y"}
    checks:
      - {rule: row_count, with: {min: 20}, gate: block}
      - {rule: unique, with: {columns: [order_id]}, gate: block}
      - rule: foreign_key
        name: known_customer
        with: {columns: [customer_id], table: customers, references: [id]}
        threshold: 99.5
      - rule: customer_is_active
      - rule: lines_add_up
      - rule: has_lines
    max_rejected: 25
    publish: {to: out/orders.parquet}
    quarantine: {to: out/rejected-orders.csv}

  lines:
    source: data/lines.csv
    key: [order_id, line_no]
    checks:
      - {rule: in_range, with: {column: quantity, min: 1, max: 20}}
      # No published line may point at a rejected order.
      - {rule: foreign_key, name: accepted_order, with: {columns: [order_id], table: orders, rows: accepted}}
      - {rule: catalogue_price, with: {unit_price: price}}
      - {rule: still_on_sale, gate: warn}
      - {rule: discounts_are_small, gate: block}
    dqdl: lines.dqdl
    aliases: {catalogue: products}
    publish: {to: out/lines.parquet}
    quarantine: {to: out/rejected-lines.csv}

rules:
  # A predicate followed by its join. TRUE means valid.
  catalogue_price:
    description: A line's price is the catalogue's.
    owner: pricing
    severity: high
    sql: |
      {{unit_price}} = p.list_price
      JOIN products p ON p.sku = {{sku}}
    tests:
      - tables:
          products: [{sku: CUP-01, list_price: 7.25}]
        valid: [{sku: CUP-01, unit_price: 7.25}]
        invalid: [{sku: CUP-01, unit_price: 7.24}]
        unknown: [{sku: CUP-99, unit_price: 7.25}]

  # A predicate with a declared join.
  customer_is_active:
    description: Closed accounts place no orders.
    joins: [{table: customers, as: c, type: inner, on: {"{{customer_id}}": id}}]
    sql: c.state = 'active'

  # A row-level query. TRUE in `condition` means fail.
  lines_add_up:
    description: An order's total is the sum of its lines.
    owner: finance
    severity: critical
    level: row
    merge_on: [order_id]
    sql: |
      SELECT o.{{order_id}}, o.{{total}} <> SUM(l.quantity * l.price) AS condition
      FROM {{input_view}} o JOIN lines l ON l.order_id = o.{{order_id}}
      GROUP BY o.{{order_id}}, o.{{total}}

  # A query for the violating rows alone.
  has_lines:
    description: Every order has a line.
    merge_on: [order_id]
    violations: |
      SELECT o.{{order_id}} FROM {{input_view}} o
      WHERE NOT EXISTS (SELECT 1 FROM lines l WHERE l.order_id = o.{{order_id}})

  # A dataset-level query, with a param: one verdict on the whole table.
  discounts_are_small:
    description: Takings stay close to their list value.
    level: dataset
    params: {least_share: 0.95}
    sql: |
      SELECT SUM(l.{{quantity}} * l.{{price}}) / SUM(l.{{quantity}} * p.list_price) < {{least_share}} AS condition
      FROM {{input_view}} l JOIN products p ON p.sku = l.{{sku}}

  # The builder's tree, with no SQL at all.
  still_on_sale:
    description: Withdrawn products aren't sold.
    condition:
      joins: [{table: products, as: p, on: {"{{sku}}": sku}}]
      all:
        - {column: on_sale, from: p, op: "=", value: true}
