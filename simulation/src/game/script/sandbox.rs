//! The engine that scripts run in. It starts with nothing, so it has no files, clock, chance or
//! modules, and all that it is given is bounded and the same on every machine.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rhai::packages::{
    ArithmeticPackage, BasicIteratorPackage, BasicStringPackage, LogicPackage, Package,
};
use rhai::{
    Array, Dynamic, Engine, EvalAltResult, FuncRegistration, ImmutableString, Module, Variant,
};

use super::functions;

pub const MOST_ITEMS: usize = 256;
const MOST_TEXT_BYTES: usize = 512;
const MOST_VARIABLES: usize = 96;
const MOST_CALL_LEVELS: usize = 12;
const MOST_NESTING: usize = 48;
/// Each could run text as code, hide data from the limits, or give other bits on another machine. No
/// limit counts the keys of a map, and a caught error is one.
const DISABLED: [&str; 11] =
    ["eval", "Fn", "call", "curry", "this", "print", "debug", "**", "**=", "#{", "try"];
/// The most items that an array shows as a text.
const MOST_SHOWN: usize = 12;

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
    add_texts(&mut module);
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
        .set_max_string_size(MOST_TEXT_BYTES)
        .set_max_variables(MOST_VARIABLES)
        .set_max_call_levels(MOST_CALL_LEVELS)
        .set_max_expr_depths(MOST_NESTING, MOST_NESTING)
        .set_allow_anonymous_fn(false);
    for symbol in DISABLED {
        engine.disable_symbol(symbol);
    }
    set_constants(&mut engine, BTreeMap::new());
    engine
}

/// Every function then sees these, and none can change them.
pub fn set_constants(engine: &mut Engine, constants: BTreeMap<String, Dynamic>) {
    engine.on_var(move |name, _, context| match context.scope().get(name) {
        // Rhai checks what is assigned to an item, but not the array that has grown by it.
        Some(value) if value.is_array() => {
            context.engine().ensure_data_size_within_limits(value).map(|()| None)
        }
        Some(_) => Ok(None),
        None => Ok(constants.get(name).cloned()),
    });
}

/// Adds a function of any arguments to a module.
macro_rules! add {
    ($module:expr, $name:expr, $function:expr) => {
        FuncRegistration::new($name).set_into_module($module, $function)
    };
}
pub(super) use add;

fn add_mathematics(module: &mut Module) {
    let of_one = [
        ("sin", libm::sinf as fn(f32) -> f32),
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
    for (name, function) in [("atan", libm::atan2f as fn(f32, f32) -> f32), ("pow", libm::powf)] {
        add!(module, name, function);
        add!(module, name, move |a: f32, b: i32| function(a, b as f32));
        add!(module, name, move |a: i32, b: f32| function(a as f32, b));
    }
    add!(module, "atan", |y: i32, x: i32| libm::atan2f(y as f32, x as f32));
    add!(module, "pow", |base: i32, power: i32| -> Fallible<i32> {
        let result = u32::try_from(power).ok().and_then(|power| base.checked_pow(power));
        Ok(result.ok_or("the power is no whole number in range")?)
    });
    add!(module, "to_int", |number: f32| number as i32);
    add!(module, "to_int", |number: i32| number);
    add!(module, "to_float", |number: i32| number as f32);
    add!(module, "to_float", |number: f32| number);
}

fn add_texts(module: &mut Module) {
    fn add_joins<T: Variant + Clone>(module: &mut Module) {
        add!(module, "+", |text: ImmutableString, it: T| format!("{text}{}", Dynamic::from(it)));
        add!(module, "+", |it: T, text: ImmutableString| format!("{}{text}", Dynamic::from(it)));
    }
    add_joins::<i32>(module);
    add_joins::<f32>(module);
    add_joins::<bool>(module);
    for name in ["len", "get$len"] {
        add!(module, name, |text: ImmutableString| text.chars().count() as i32);
    }
    // Rhai's own call a function for each item, which the budget does not count.
    for name in ["to_string", "to_debug"] {
        add!(module, name, |array: &mut Array| {
            let shown = |it: &Dynamic| if it.is_array() { "[…]".into() } else { it.to_string() };
            let more = (array.len() > MOST_SHOWN).then(|| "…".into());
            let items = array.iter().take(MOST_SHOWN).map(shown).chain(more);
            format!("[{}]", Vec::from_iter(items).join(", "))
        });
    }
}

fn add_arrays(module: &mut Module) {
    fn add_search<T: Variant + Clone + PartialEq>(module: &mut Module) {
        add!(module, "contains", |array: Array, wanted: T| {
            array.iter().any(|item| item.read_lock::<T>().is_some_and(|item| *item == wanted))
        });
    }
    add_search::<i32>(module);
    add_search::<f32>(module);
    add_search::<bool>(module);
    add_search::<ImmutableString>(module);
    module.set_iterable::<Array>();
    add!(module, "len", |array: Array| array.len() as i32);
    add!(module, "get$len", |array: &mut Array| array.len() as i32);
    FuncRegistration::new("push")
        .with_purity(false)
        .set_into_module(module, |array: &mut Array, item: Dynamic| array.push(item));
    add!(module, "filled", |count: i32, item: Dynamic| -> Fallible<Array> {
        let is_plain = item.is_int() || item.is_float() || item.is_bool();
        let count = usize::try_from(count).ok().filter(|count| *count <= MOST_ITEMS && is_plain);
        let refusal = || format!("filled makes up to {MOST_ITEMS} numbers or Booleans");
        Ok(vec![item; count.ok_or_else(refusal)?])
    });
}
