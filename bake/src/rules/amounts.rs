//! Durations and amounts, which the game keeps as whole numbers in a range.

use schemas::logic::MAX_TICKS;

use super::properties::types::{MOST_SECONDS, Setting, TICKS_PER_SECOND, Unit};
use super::{Fault, Judge, rules};

rules! {
    AMOUNT_RANGE = Broken "amount-range", "A duration or an amount would not play as it says",
    "Health and counts are whole numbers, so less than a half does nothing. A timer, a delay or a \
     mover's way takes at most 3600 seconds. For a longer timer, feed one into a `count`.";
    AMOUNT_ROUNDED = Advice "amount-rounded", "A duration or an amount is rounded or cut short",
    "Health and counts are whole numbers, and health goes up to 255, which is more than a player \
     has. A wait, a pickup's absence and a character's state last at most 3600 seconds.";
}

pub fn ticks(seconds: f32) -> u32 {
    ((seconds * TICKS_PER_SECOND).round() as u32).clamp(1, MAX_TICKS)
}

/// In ticks: how long an object's timer, delay or way takes.
pub fn duration(judge: &mut Judge<'_>, object: usize, setting: &Setting) -> u32 {
    let key = setting.key;
    let seconds = judge.facts.objects[object].block.setting(setting);
    let most = setting.number().most.unwrap_or(MOST_SECONDS);
    if seconds > most {
        let fault =
            AMOUNT_RANGE.fault(format!("has {key} set to {seconds}, and the most is {most}"));
        judge.report_object(object, too_long(fault.at_property(key), seconds, most));
    }
    ticks(seconds.min(most))
}

/// In ticks: how long something stays as it is. A very long one usually means "for good".
pub fn pause(judge: &mut Judge<'_>, object: usize, setting: &Setting) -> u32 {
    let key = setting.key;
    let seconds = judge.facts.objects[object].block.setting(setting);
    let most = setting.number().most.unwrap_or(MOST_SECONDS);
    check_pause(judge, object, key, &format!("{key} set to"), seconds, most);
    ticks(seconds.min(most))
}

/// `what` comes between "has" and the number.
pub fn check_pause(
    judge: &mut Judge<'_>,
    object: usize,
    key: &str,
    what: &str,
    seconds: f32,
    most: f32,
) {
    if seconds > most {
        let fault = AMOUNT_ROUNDED.fault(format!("has {what} {seconds}, and the most is {most}"));
        judge.report_object(object, too_long(fault.at_property(key), seconds, most));
    }
}

fn too_long(fault: Fault, seconds: f32, most: f32) -> Fault {
    fault
        .values(seconds, format!("at most {most}"))
        .help(format!("Make it {most} seconds or less."))
        .instead(format!("took it as {most}"))
}

/// A setting as the game keeps a number of its unit: a duration in ticks, or else as it is.
pub fn number(judge: &mut Judge<'_>, object: usize, setting: &Setting) -> f32 {
    match setting.number().unit {
        Unit::Seconds => duration(judge, object, setting) as f32,
        Unit::Health | Unit::Pulses | Unit::Rounds | Unit::Points => {
            whole(judge, object, setting) as f32
        }
        Unit::NewtonSeconds | Unit::PerMetre => judge.facts.objects[object].block.setting(setting),
    }
}

pub fn health(judge: &mut Judge<'_>, object: usize, setting: &Setting) -> u8 {
    whole(judge, object, setting) as u8
}

pub fn whole(judge: &mut Judge<'_>, object: usize, setting: &Setting) -> u32 {
    let key = setting.key;
    let amount = judge.facts.objects[object].block.setting(setting);
    let most = setting.number().most.map_or(u32::MAX, |most| most as u32);
    let kept = (amount.round() as u32).min(most);
    if (kept as f32 - amount).abs() > 1e-3 {
        let rule = if kept == 0 { &AMOUNT_RANGE } else { &AMOUNT_ROUNDED };
        let wanted = if kept == most { format!("at most {most}") } else { "a whole number".into() };
        let fault = rule.fault(format!("has {key} set to {amount}, which would play as {kept}"));
        let fault =
            fault.at_property(key).values(amount, &wanted).help(format!("Make it {wanted}."));
        judge.report_object(object, fault.instead(format!("took it as {kept}")));
    }
    kept
}
