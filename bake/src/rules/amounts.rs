//! Durations and amounts, which the game keeps as whole numbers in a range.

use schemas::logic::MAX_TICKS;

use super::properties::{AMOUNT, SECONDS};
use super::{Fault, Judge, rules};

rules! {
    AMOUNT_RANGE = Broken "amount-range", "A duration or an amount would not play as it says",
    "Health and counts are whole numbers, so less than a half does nothing. A timer, a delay or a \
     mover's way takes at most 3600 seconds. For a longer timer, feed one into a `count`.";
    AMOUNT_ROUNDED = Advice "amount-rounded", "A duration or an amount is rounded or cut short",
    "Health and counts are whole numbers, and health goes up to 255, which is more than a player \
     has. A wait, a pickup's absence and a character's state last at most 3600 seconds.";
}

const TICKS_PER_SECOND: f32 = 60.0;
const MOST_SECONDS: f32 = MAX_TICKS as f32 / TICKS_PER_SECOND;

pub fn ticks(seconds: f32) -> u32 {
    ((seconds * TICKS_PER_SECOND).round() as u32).clamp(1, MAX_TICKS)
}

/// In ticks: how long an object's timer, delay or way takes.
pub fn duration(judge: &mut Judge<'_>, object: usize) -> u32 {
    let seconds = judge.facts.objects[object].block.amount(SECONDS).unwrap_or(1.0);
    if seconds > MOST_SECONDS {
        let fault = AMOUNT_RANGE
            .fault(format!("has {SECONDS} set to {seconds}, and the most is {MOST_SECONDS}"));
        judge.report_object(object, too_long(fault.at_property(SECONDS), seconds));
    }
    ticks(seconds)
}

/// In ticks: how long something stays as it is. A very long one usually means "for good".
pub fn pause(judge: &mut Judge<'_>, object: usize, key: &str, default: f32) -> u32 {
    let seconds = judge.facts.objects[object].block.amount(key).unwrap_or(default);
    check_pause(judge, object, key, &format!("{key} set to"), seconds);
    ticks(seconds)
}

/// `what` comes between "has" and the number.
pub fn check_pause(judge: &mut Judge<'_>, object: usize, key: &str, what: &str, seconds: f32) {
    if seconds > MOST_SECONDS {
        let fault =
            AMOUNT_ROUNDED.fault(format!("has {what} {seconds}, and the most is {MOST_SECONDS}"));
        judge.report_object(object, too_long(fault.at_property(key), seconds));
    }
}

fn too_long(fault: Fault, seconds: f32) -> Fault {
    fault
        .values(seconds, format!("at most {MOST_SECONDS}"))
        .help(format!("Make it {MOST_SECONDS} seconds or less."))
        .instead(format!("took it as {MOST_SECONDS}"))
}

pub fn health(judge: &mut Judge<'_>, object: usize, default: f32) -> u8 {
    whole(judge, object, default, u8::MAX.into()) as u8
}

pub fn count(judge: &mut Judge<'_>, object: usize, default: f32) -> u32 {
    whole(judge, object, default, u32::MAX)
}

fn whole(judge: &mut Judge<'_>, object: usize, default: f32, most: u32) -> u32 {
    let amount = judge.facts.objects[object].block.amount(AMOUNT).unwrap_or(default);
    let kept = (amount.round() as u32).min(most);
    if (kept as f32 - amount).abs() > 1e-3 {
        let rule = if kept == 0 { &AMOUNT_RANGE } else { &AMOUNT_ROUNDED };
        let wanted = if kept == most { format!("at most {most}") } else { "a whole number".into() };
        let fault = rule.fault(format!("has {AMOUNT} set to {amount}, which would play as {kept}"));
        let fault =
            fault.at_property(AMOUNT).values(amount, &wanted).help(format!("Make it {wanted}."));
        judge.report_object(object, fault.instead(format!("took it as {kept}")));
    }
    kept
}
