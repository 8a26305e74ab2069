use assay_insight::threshold::just_under;

#[test]
fn a_threshold_is_met_by_the_rows_it_came_from_and_is_near_their_rate() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let digits = random.u32(1..12);
        let evaluated = random.u64(1..10_u64.pow(digits));
        let failed = random.u64(0..=evaluated) >> random.u32(0..40);
        let threshold = just_under(failed, evaluated);
        let rate = 100.0 * (evaluated - failed) as f64 / evaluated as f64;
        assert!(threshold.compare_share(evaluated - failed, evaluated).is_ge(), "{failed} of {evaluated}: {threshold}");
        assert!(rate - threshold.as_f64() <= 6.0, "{failed} of {evaluated}: {threshold}");
    }
}
