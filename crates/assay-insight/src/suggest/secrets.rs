//! Columns that seem personal or secret, and texts of a well-known form.

use std::sync::LazyLock;

use assay_model::ColumnType;
use regex::Regex;

use crate::names::Name;
use crate::profile::Summary;

/// Words of a name, alone or run together, and what they suggest.
const NAMES: &[(&[&str], &str)] = &[
    (&["password", "passwd", "pwd", "secret", "token", "apikey", "pin"], "a secret"),
    (&["email", "emailaddress"], "an e-mail address"),
    (&["phone", "telephone", "mobile", "fax", "phonenumber"], "a telephone number"),
    (&["ssn", "socialsecurity", "passport", "nationalid", "taxid", "driverslicense"], "an official number"),
    (&["iban", "creditcard", "cardnumber", "cvv", "accountnumber", "bankaccount"], "a bank account or a card"),
    (&["dob", "birthdate", "birthday", "dateofbirth"], "a date of birth"),
    (&["firstname", "lastname", "surname", "fullname", "givenname", "namefirst", "namelast"], "a person's name"),
    (&["address", "street"], "an address"),
    (&["salary", "wage", "income"], "a person's pay"),
    (&["diagnosis", "ethnicity", "religion"], "a private matter"),
];
/// Last words that make a name one of something about the thing.
const ABOUT: &[&str] = &["id", "key", "type", "count", "verified", "at", "on", "status", "kind"];

/// Only a first look: the rule `has_format` decides.
static FORMATS: LazyLock<[(Regex, &str, &str); 4]> = LazyLock::new(|| {
    [
        (r"^[^@\s]+@[^@\s]+\.\w+$", "email", "e-mail addresses"),
        (r"^https?://\S+$", "url", "URLs"),
        (r"^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$", "uuid", "UUIDs"),
        (r"^\d{1,3}(\.\d{1,3}){3}$", "ipv4", "IP addresses"),
    ]
    .map(|(pattern, format, plural)| (Regex::new(pattern).expect("the patterns are valid"), format, plural))
});

/// The format that most of a column's texts have, and what such texts are called.
pub(super) fn text_format(summary: &Summary) -> Option<(&'static str, &'static str)> {
    let found = FORMATS.iter().find(|(pattern, ..)| summary.share_of_texts(|text| pattern.is_match(text)) > 0.5);
    found.map(|(_, format, plural)| (*format, *plural))
}

pub(crate) fn why_sensitive(summary: &Summary) -> Option<String> {
    let name = Name::of(&summary.name);
    let is_about = |words: &[&str]| name.ends_with(ABOUT) && !words.iter().any(|word| name.joined().ends_with(word));
    let named = NAMES.iter().find(|(words, _)| name.has_phrase(words) && !is_about(words));
    match (named, text_format(summary)) {
        _ if summary.kind.0 == Some(ColumnType::Boolean) => None,
        (_, Some(("email" | "ipv4", plural))) => Some(format!("It holds {plural}.")),
        (Some((_, what)), _) => Some(format!("Its name suggests {what}.")),
        _ => has_card_numbers(summary).then(|| "Its values pass the check of card numbers.".to_owned()),
    }
}

fn has_card_numbers(summary: &Summary) -> bool {
    let values = summary.distinct.sample.values().take(50);
    let mut spelt = values.map(|(_, value)| summary.kind.spell(value).replace([' ', '-'], ""));
    summary.distinct.sample.len() >= 5 && spelt.all(|text| is_card_number(&text))
}

/// By Luhn's check.
fn is_card_number(text: &str) -> bool {
    let weighed =
        |(place, c): (usize, char)| c.to_digit(10).map(|it| if place % 2 == 0 { it } else { it * 2 % 10 + it / 5 });
    let sum = || text.chars().rev().enumerate().map(weighed).sum::<Option<u32>>();
    (13..=19).contains(&text.len()) && sum().is_some_and(|sum| sum % 10 == 0)
}
