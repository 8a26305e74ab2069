use std::ops::Range;

use assay_store::{Decision, Disposition, Location, Overrule, Store};
use roaring::RoaringTreemap;

use crate::support::{day, record};

on_both!(decisions_add_up_and_can_be_undone, decisions_made_at_once_all_count, pruned_evidence_takes_no_decision);

fn decision(disposition: Disposition, ids: Range<u64>) -> Decision {
    let mut records = RoaringTreemap::new();
    records.insert_range(ids);
    Decision { disposition, by: "steward".into(), at: day(2), reason: "checked with the supplier".into(), records }
}

async fn decisions_add_up_and_can_be_undone(location: Location) {
    let store = Store::open(&location).await.unwrap();
    record(&store, "a", day(1), 10_000_000).await;
    let decide = async |disposition, ids, overrule| {
        let covered = store.decide("a", decision(disposition, ids), overrule).await.unwrap();
        (covered, store.find_run("a").await.unwrap().open_violations)
    };
    assert_eq!(decide(Disposition::Accepted, 1..4, Overrule::Yes).await, (3, 9_999_997));
    assert_eq!(store.runs_that_read("orders", "abc").await.unwrap(), [("a".to_owned(), "in.csv".to_owned())]);
    assert_eq!(decide(Disposition::Fixed, 0..20_000_000, Overrule::No).await, (9_999_997, 0));
    assert_eq!(store.runs_that_read("orders", "abc").await.unwrap(), []);
    assert_eq!(decide(Disposition::Fixed, 1..9, Overrule::No).await, (0, 0));
    assert_eq!(decide(Disposition::Open, 3..5, Overrule::Yes).await, (2, 2));

    let trail = [(Disposition::Accepted, 1..4), (Disposition::Fixed, 4..10_000_001), (Disposition::Open, 3..5)];
    assert_eq!(store.decisions("a").await.unwrap(), trail.map(|(disposition, ids)| decision(disposition, ids)));
}

async fn decisions_made_at_once_all_count(location: Location) {
    let store = Store::open(&location).await.unwrap();
    record(&store, "a", day(1), 100).await;
    let decide = |id| {
        let store = store.clone();
        tokio::spawn(async move { store.decide("a", decision(Disposition::Fixed, id..id + 2), Overrule::No).await })
    };
    let mut covered = 0;
    for task in (1..=12).map(decide).collect::<Vec<_>>() {
        covered += task.await.unwrap().unwrap();
    }
    assert_eq!((covered, store.find_run("a").await.unwrap().open_violations), (13, 87));
}

async fn pruned_evidence_takes_no_decision(location: Location) {
    let store = Store::open(&location).await.unwrap();
    record(&store, "a", day(1), 5).await;
    store.prune_evidence(day(2)).await.unwrap();
    let error = store.decide("a", decision(Disposition::Fixed, 1..2), Overrule::Yes).await.unwrap_err();
    assert_eq!(error.to_string(), "run a has no evidence");
}
