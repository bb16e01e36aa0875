//! Compiles a script, finds what would only fail as it runs, and runs it.

use std::collections::BTreeMap;
use std::fmt;

use rhai::{
    AST, ASTNode, CallFnOptions, Dynamic, Engine, EvalAltResult, Expr, FnCallExpr, ParseError,
    Position, Scope, Stmt,
};
use schemas::text::slip_for;

use super::functions::{Call, Effects, NEED_A_MATCH, Ports, READ_INPUTS, team_named};
use super::sandbox;
use super::variables::Variables;

/// The function that is called in each tick.
const TICK: &str = "tick";
/// Rhai's names for types, and the manual's.
const PLAIN_TYPES: [(&str, &str); 4] = [
    ("&str | ImmutableString | String", "text"),
    ("i32", "whole number"),
    ("f32", "decimal"),
    ("bool", "Boolean"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptError {
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
}

/// What a script needs of its level, each with the line of its first call that does.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// It gives score, or ends a match.
    pub a_match: Option<usize>,
    /// It does so for a team that it names.
    pub teams: Option<usize>,
}

pub struct Program {
    engine: Engine,
    ast: AST,
    variables: Variables,
    pub needs: Needs,
}

impl fmt::Display for ScriptError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

impl ScriptError {
    fn at(position: Position, message: impl ToString) -> Self {
        Self { line: position.line(), message: message.to_string() }
    }

    fn of_parse(error: ParseError) -> Self {
        let message = error.err_type().to_string();
        let hint = match &message {
            _ if message.contains("'**") => ". Use pow(a, b)",
            _ if message.contains("'#{") => ". A script has arrays, and no maps",
            _ => "",
        };
        Self::at(error.position(), message + hint)
    }

    fn of_run(mut error: EvalAltResult, engine: &Engine) -> Self {
        let mut position = error.take_position();
        while let EvalAltResult::ErrorInFunctionCall(_, _, inner, _) = error {
            error = *inner;
            position = error.take_position().or_else(position);
        }
        let message = match error {
            EvalAltResult::ErrorTooManyOperations(_) => {
                format!("it took more than {} operations in one tick", engine.max_operations())
            }
            EvalAltResult::ErrorRuntime(value, _) => value.to_string(),
            EvalAltResult::ErrorFunctionNotFound(signature, _) => {
                let plain =
                    PLAIN_TYPES.iter().fold(signature, |it, (from, to)| it.replace(from, to));
                format!("there is no function {plain}")
            }
            other => other.to_string(),
        };
        Self::at(position, message)
    }
}

impl Program {
    /// `budget` is the operations that a tick may take, and the top level too.
    pub fn compile(source: &str, ports: &Ports, budget: u64) -> Result<Self, ScriptError> {
        let mut engine = sandbox::engine(budget);
        let loose = engine.compile(source).map_err(ScriptError::of_parse)?;
        let needs = check_calls(&engine, &loose, ports)?;
        if !loose.iter_functions().any(|it| it.name == TICK && it.params.is_empty()) {
            return Err(ScriptError::at(Position::NONE, "it has no fn tick() { ... }"));
        }
        let mut scope = Scope::new();
        engine
            .run_ast_with_scope(&mut scope, &loose)
            .map_err(|error| ScriptError::of_run(*error, &engine))?;
        let variables = Variables::of(&scope).map_err(|fault| about_variable(&loose, fault))?;

        // Now that the top level's names are known, any other is a slip.
        engine.set_strict_variables(true);
        let ast = engine.compile_with_scope(&scope, source).map_err(ScriptError::of_parse)?;
        check_helpers(&ast, &variables)?;
        let mut constants = BTreeMap::new();
        for (name, _, value) in scope.iter().filter(|(_, is_constant, _)| *is_constant) {
            let checked = engine.ensure_data_size_within_limits(&value);
            checked.map_err(|error| ScriptError::of_run(*error, &engine))?;
            constants.insert(name.to_owned(), value);
        }
        sandbox::set_constants(&mut engine, constants);
        Ok(Self { engine, ast, variables, needs })
    }

    /// One tick. After an error, `memory` is as it was.
    pub fn run(&self, memory: &mut Vec<u8>, call: Call) -> Result<Effects, ScriptError> {
        let mut scope = self.variables.load(memory);
        let options = CallFnOptions::new().eval_ast(false).with_tag(call.clone());
        let _: Dynamic = self
            .engine
            .call_fn_with_options(options, &mut scope, &self.ast, TICK, ())
            .map_err(|error| ScriptError::of_run(*error, &self.engine))?;
        *memory = self.variables.store(&scope).map_err(|fault| about_variable(&self.ast, fault))?;
        Ok(std::mem::take(&mut *call.effects()))
    }
}

/// A fault that starts with a variable's name is put on the line that declares that.
fn about_variable(ast: &AST, fault: String) -> ScriptError {
    let name = fault.split(' ').next();
    let declared = ast.statements().iter().rev().find(|statement| {
        matches!(statement, Stmt::Var(declared, ..) if Some(declared.0.as_str()) == name)
    });
    ScriptError::at(declared.map_or(Position::NONE, Stmt::position), fault)
}

/// Checks the name and the arguments of each call.
fn check_calls(engine: &Engine, ast: &AST, ports: &Ports) -> Result<Needs, ScriptError> {
    let mut known = engine.collect_fn_metadata(
        None,
        |it| Some((it.metadata.name.to_string(), it.metadata.num_params)),
        true,
    );
    known.extend(ast.iter_functions().map(|it| (it.name.to_owned(), it.params.len())));
    known.push(("type_of".into(), 1));
    known.sort();

    let mut faults = Vec::new();
    let mut scoring = Vec::new();
    let mut for_teams = Vec::new();
    ast.walk(&mut |path| {
        let (call, receivers, position) = match path.last() {
            Some(ASTNode::Stmt(Stmt::FnCall(call, position)))
            | Some(ASTNode::Expr(Expr::FnCall(call, position))) => (call, 0, *position),
            Some(ASTNode::Expr(Expr::MethodCall(call, position))) => (call, 1, *position),
            _ => return true,
        };
        if call.op_token.is_none() {
            let checked =
                check_name(call, receivers, &known).and_then(|()| check_text(call, ports));
            faults.extend(checked.err().map(|fault| ScriptError::at(position, fault)));
        }
        if NEED_A_MATCH.contains(&call.name.as_str()) {
            scoring.extend(position.line());
            if let Some(Expr::StringConstant(..)) = call.args.first() {
                for_teams.extend(position.line());
            }
        }
        true
    });
    let needs = Needs { a_match: scoring.into_iter().min(), teams: for_teams.into_iter().min() };
    faults.into_iter().min_by_key(|fault| fault.line).map_or(Ok(needs), Err)
}

fn check_name(
    call: &FnCallExpr,
    receivers: usize,
    known: &[(String, usize)],
) -> Result<(), String> {
    let name = call.name.as_str();
    let given = call.args.len() + receivers;
    let mut counts = Vec::from_iter(known.iter().filter(|it| it.0 == name).map(|it| it.1));
    counts.dedup();
    if counts.is_empty() {
        let meant = slip_for(name, known.iter().map(|(name, _)| name.as_str()));
        let hint = meant.map(|meant| format!(". Did you mean {meant}?")).unwrap_or_default();
        return Err(format!("there is no function {name}{hint}"));
    } else if !counts.contains(&given) {
        let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
        return Err(format!("{name} takes {counts} arguments, and is given {given}"));
    }
    Ok(())
}

/// Checks a first argument that is the name of an input, an output or a team.
fn check_text(call: &FnCallExpr, ports: &Ports) -> Result<(), String> {
    let Some(Expr::StringConstant(text, _)) = call.args.first() else { return Ok(()) };
    match call.name.as_str() {
        name if READ_INPUTS.contains(&name) => ports.inputs_named(text).map(drop),
        "output" => ports.outputs_named(text).map(drop),
        name if name == "score" || NEED_A_MATCH.contains(&name) => team_named(text).map(drop),
        _ => Ok(()),
    }
}

/// Rhai shows the top level's variables only to the function that the game calls.
fn check_helpers(ast: &AST, variables: &Variables) -> Result<(), ScriptError> {
    let helpers = ast.clone_functions_only_filtered(|_, _, _, name, _| name != TICK);
    let mut faults = Vec::new();
    helpers.walk(&mut |path| {
        if let Some(ASTNode::Expr(Expr::Variable(variable, None, position))) = path.last()
            && let (None, name) = &**variable
            && variables.has(name)
        {
            let fault =
                format!("only tick can see {name}. Pass it to this function as an argument");
            faults.push(ScriptError::at(*position, fault));
        }
        true
    });
    faults.into_iter().min_by_key(|fault| fault.line).map_or(Ok(()), Err)
}
