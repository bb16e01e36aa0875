//! The engine that scripts run in. It starts with nothing, so it has no files, clock, chance or
//! modules, and all that it is given is bounded and the same on every machine.

use std::sync::{Arc, LazyLock};

use rhai::packages::{
    ArithmeticPackage, BasicIteratorPackage, BasicStringPackage, LogicPackage, Package,
};
use rhai::{Array, Dynamic, Engine, EvalAltResult, FuncRegistration, ImmutableString, Module};

use super::functions;

pub const MOST_ITEMS: usize = 256;
const MOST_TEXT_BYTES: usize = 512;
const MOST_VARIABLES: usize = 96;
const MOST_CALL_LEVELS: usize = 12;
const MOST_NESTING: usize = 48;
/// Each could run text as code, hide data from the limits, or give other bits on another machine.
const DISABLED: [&str; 9] = ["eval", "Fn", "call", "curry", "this", "print", "debug", "**", "**="];

pub type Fallible<T> = Result<T, Box<EvalAltResult>>;

static LIBRARY: LazyLock<Arc<Module>> = LazyLock::new(|| {
    // It fails only if it has been set, which a game's own use of Rhai may have done.
    rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4])).ok();
    let mut module = Module::new();
    ArithmeticPackage::init(&mut module);
    LogicPackage::init(&mut module);
    BasicIteratorPackage::init(&mut module);
    BasicStringPackage::init(&mut module);
    add_mathematics(&mut module);
    add_arrays(&mut module);
    functions::add(&mut module);
    Arc::new(module)
});

/// `operations` is what one run may take.
pub fn engine(operations: u64) -> Engine {
    let library = LIBRARY.clone();
    let mut engine = Engine::new_raw();
    engine
        .register_global_module(library)
        .set_max_operations(operations)
        .set_max_array_size(MOST_ITEMS)
        .set_max_map_size(MOST_ITEMS)
        .set_max_string_size(MOST_TEXT_BYTES)
        .set_max_variables(MOST_VARIABLES)
        .set_max_call_levels(MOST_CALL_LEVELS)
        .set_max_expr_depths(MOST_NESTING, MOST_NESTING)
        .set_allow_anonymous_fn(false)
        .set_fail_on_invalid_map_property(true);
    for symbol in DISABLED {
        engine.disable_symbol(symbol);
    }
    // Rhai checks what is assigned to an item, but not the array that has grown by it.
    engine.on_var(|name, _, context| {
        let value = context.scope().get(name).filter(|it| it.is_array() || it.is_map());
        value
            .map_or(Ok(()), |it| context.engine().ensure_data_size_within_limits(it))
            .map(|()| None)
    });
    engine
}

/// Adds a function of any arguments to a module.
macro_rules! add {
    ($module:expr, $name:expr, $function:expr) => {
        FuncRegistration::new($name).set_into_module($module, $function)
    };
}
pub(super) use add;

fn add_mathematics(module: &mut Module) {
    let of_one: [(&str, fn(f32) -> f32); 9] = [
        ("sin", libm::sinf),
        ("cos", libm::cosf),
        ("tan", libm::tanf),
        ("exp", libm::expf),
        ("ln", libm::logf),
        ("sqrt", libm::sqrtf),
        ("floor", libm::floorf),
        ("ceiling", libm::ceilf),
        ("round", libm::roundf),
    ];
    for (name, function) in of_one {
        add!(module, name, function);
        add!(module, name, move |number: i32| function(number as f32));
    }
    add!(module, "atan", |y: f32, x: f32| libm::atan2f(y, x));
    add!(module, "pow", |base: f32, power: f32| libm::powf(base, power));
    add!(module, "pow", |base: f32, power: i32| libm::powf(base, power as f32));
    add!(module, "pow", |base: i32, power: i32| -> Fallible<i32> {
        let result = u32::try_from(power).ok().and_then(|power| base.checked_pow(power));
        Ok(result.ok_or("the power is no whole number in range")?)
    });
    add!(module, "to_int", |number: f32| number as i32);
    add!(module, "to_float", |number: i32| number as f32);
    add!(module, "+", |text: ImmutableString, number: i32| format!("{text}{number}"));
}

fn add_arrays(module: &mut Module) {
    module.set_iterable::<Array>();
    add!(module, "len", |array: Array| array.len() as i32);
    FuncRegistration::new("push")
        .with_purity(false)
        .set_into_module(module, |array: &mut Array, item: Dynamic| array.push(item));
    add!(module, "contains", |array: Array, wanted: i32| {
        array.iter().any(|item| item.as_int() == Ok(wanted))
    });
    add!(module, "filled", |count: i32, item: Dynamic| -> Fallible<Array> {
        let is_plain = item.is_int() || item.is_float() || item.is_bool();
        let count = usize::try_from(count).ok().filter(|count| *count <= MOST_ITEMS && is_plain);
        let refusal = || format!("filled makes up to {MOST_ITEMS} numbers or Booleans");
        Ok(vec![item; count.ok_or_else(refusal)?])
    });
}
