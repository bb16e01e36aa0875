//! The variables that a script keeps from tick to tick: each `let` outside its functions. Each is a
//! whole number, a decimal, a Boolean, or an array of those, and keeps the type that it starts with.

use rhai::{Array, Dynamic, ImmutableString, Scope};

/// The most numbers in all of a script's variables.
const MOST_WORDS: usize = 256;

/// Each variable's name, and the value that it starts with.
pub struct Variables(Vec<(ImmutableString, Dynamic)>);

fn described(value: &Dynamic) -> String {
    match value.as_array_ref() {
        Ok(array) => format!("an array of {}", array.len()),
        Err(_) if value.is_int() => "a whole number".into(),
        Err(_) if value.is_float() => "a decimal".into(),
        Err(_) if value.is_bool() => "a Boolean".into(),
        Err(_) if value.is_string() => "a text".into(),
        Err(_) => format!("of the type {}", value.type_name()),
    }
}

/// Appends a value that is laid out as `like`. The error follows the variable's name.
fn write(value: &Dynamic, like: &Dynamic, bytes: &mut Vec<u8>) -> Result<(), String> {
    if let (Ok(items), Ok(likes)) = (value.as_array_ref(), like.as_array_ref())
        && items.len() == likes.len()
    {
        return items.iter().zip(likes.iter()).try_for_each(|(it, like)| write(it, like, bytes));
    }
    let word = match (value.as_int(), value.as_float(), value.as_bool()) {
        (Ok(number), ..) if like.is_int() => number,
        (Ok(number), ..) if like.is_float() => (number as f32).to_bits() as i32,
        (_, Ok(number), _) if !number.is_finite() => return Err(format!("has become {number}")),
        (_, Ok(number), _) if like.is_float() => number.to_bits() as i32,
        (.., Ok(flag)) if like.is_bool() => flag.into(),
        _ if described(value) == described(like) => {
            return Err(format!("is {}, and only numbers and Booleans are kept", described(value)));
        }
        _ => return Err(format!("started as {}, and is {}", described(like), described(value))),
    };
    bytes.extend(word.to_le_bytes());
    Ok(())
}

fn read(like: &Dynamic, words: &mut impl Iterator<Item = i32>) -> Dynamic {
    if let Ok(likes) = like.as_array_ref() {
        return Array::from_iter(likes.iter().map(|like| read(like, words))).into();
    }
    let word = words.next().unwrap_or(0);
    match like {
        _ if like.is_float() => f32::from_bits(word as u32).into(),
        _ if like.is_bool() => (word != 0).into(),
        _ => word.into(),
    }
}

impl Variables {
    /// From the scope that a script's top level has left.
    pub fn of(scope: &Scope<'_>) -> Result<Self, String> {
        let mut all: Vec<(ImmutableString, Dynamic)> = Vec::new();
        for (name, _, value) in scope.iter().filter(|(_, is_constant, _)| !is_constant) {
            if all.iter().any(|(other, _)| other == name) {
                return Err(format!("{name} is declared twice"));
            }
            all.push((name.into(), value));
        }
        let variables = Self(all);
        let words = variables.store(scope)?.len() / size_of::<i32>();
        if words > MOST_WORDS {
            return Err(format!(
                "its variables hold {words} numbers, and the most is {MOST_WORDS}"
            ));
        }
        Ok(variables)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(each, _)| each == name)
    }

    /// With no bytes, each is as it starts.
    pub fn load(&self, bytes: &[u8]) -> Scope<'static> {
        let mut words = bytes.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word));
        let mut scope = Scope::new();
        for (name, first) in &self.0 {
            let value = if bytes.is_empty() { first.clone() } else { read(first, &mut words) };
            scope.push_dynamic(name.clone(), value);
        }
        scope
    }

    pub fn store(&self, scope: &Scope<'_>) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        for (name, first) in &self.0 {
            let value = scope.get(name).unwrap_or(first);
            write(value, first, &mut bytes).map_err(|fault| format!("{name} {fault}"))?;
        }
        Ok(bytes)
    }
}
