//! `EXEC`: matches arguments to parameters, runs the procedure, and hands back its outputs.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Flow, Frame, Interpreter};
use crate::runner::ast::{Argument, Call, Effect, Expression, Parameter, Procedure, Statement};
use crate::runner::catalog::Catalog;
use crate::runner::variables::{Type, Variables};
use crate::schema;
use crate::sqlite::Value;

/// Each `OUTPUT` parameter, with the caller's variable that receives it.
type Outputs = Vec<(String, String)>;

impl Interpreter<'_> {
    pub(super) fn exec(&mut self, call: &Call, statement: &Statement, caller: &mut Frame) -> Result<()> {
        let (procedure, mut frame, outputs) =
            self.as_step(statement, caller, |this, caller| this.enter(call, caller))?;
        let flow = self.block(&procedure.body, &mut frame)?;

        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (parameter, variable) in &outputs {
            let value = frame.variables.get(parameter).cloned().unwrap_or_default();
            caller.variables.set(variable, value.clone())?;
            names.push(&variable[1..]);
            values.push(value);
        }
        if caller.depth == 0 {
            match &flow {
                Flow::Return(Value::Null, _) | Flow::Next | Flow::Break | Flow::Continue => {}
                Flow::Return(value, heading) => {
                    names.push(heading);
                    values.push(value.clone());
                }
            }
            if let Some(last) = values.last() {
                self.result = last.clone();
                self.observer.returned(&names, &values)?;
            }
        }
        Ok(())
    }

    /// Matches arguments to parameters. Gives the procedure, its frame and its outputs.
    #[inline(never)]
    fn enter(&mut self, call: &Call, caller: &mut Frame) -> Result<(Arc<Procedure>, Frame, Outputs)> {
        let procedure = self.catalog.find(self.connection, &call.procedure)?;
        if self.allowed == Effect::Reads && caller.depth == 0 && Catalog::is_built_in(&call.procedure) {
            schema::require(self.connection)?;
        }
        let parameters = self.catalog.parameters(self.connection, &procedure)?;
        let given = match_arguments(&procedure.name, &parameters, &call.arguments)?;
        if caller.depth == 0 {
            self.call_arguments.clear();
            self.replaced_steps.clear();
        }
        let replaced = self.catalog.replaced(&call.procedure);
        self.replaced_steps.extend(replaced);

        let mut frame = Frame {
            procedure: Some(procedure.clone()),
            is_built_in: replaced.is_none() && Catalog::is_built_in(&call.procedure),
            depth: caller.depth + 1,
            variables: Variables::default(),
        };
        let mut outputs = Vec::new();
        for (parameter, argument) in parameters.iter().zip(given) {
            let name = &parameter.name;
            if let Some(Argument { value: Expression::Variable(variable), output: true, .. }) = argument {
                ensure!(parameter.output, "{name} of {} is not an OUTPUT parameter", procedure.name);
                if caller.depth == 0 && caller.variables.get(variable).is_none() {
                    caller.variables.declare(variable, Type::Any, Value::Null)?;
                }
                outputs.push((name.clone(), variable.clone()));
            }
            let forwarded = caller.variables.get(name).filter(|_| call.forwards && !parameter.output);
            let value = match (argument, forwarded, &parameter.default) {
                (Some(argument), ..) => Some(self.evaluate(&argument.value, caller)?),
                (None, Some(value), _) => Some(value.clone()),
                (None, None, None) if !parameter.output => bail!("{} needs {name}", procedure.name),
                _ => None,
            };
            // NULL asks for the default, so that a caller can pass on an option that it was not given.
            let value = match (value, &parameter.default) {
                (None | Some(Value::Null), Some(default)) => self.evaluate(default, &frame)?,
                (value, _) => value.unwrap_or_default(),
            };
            if caller.depth == 0
                && argument.is_some()
                && !parameter.output
                && !matches!(value, Value::Object(_) | Value::Null)
            {
                self.call_arguments.insert(name[1..].into(), value.to_json());
            }
            frame.variables.declare(name, parameter.kind, value)?;
        }
        Ok((procedure, frame, outputs))
    }
}

/// For each parameter, the argument that gives it.
fn match_arguments<'a>(
    procedure: &str,
    parameters: &[Parameter],
    arguments: &'a [Argument],
) -> Result<Vec<Option<&'a Argument>>> {
    let unknown = |problem: String| {
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        anyhow!("{procedure} {problem}. It takes {}", if names.is_empty() { "none".into() } else { names.join(", ") })
    };
    let mut given = vec![None; parameters.len()];
    for (position, argument) in arguments.iter().enumerate() {
        let position = match &argument.parameter {
            Some(name) => parameters
                .iter()
                .position(|parameter| parameter.name.eq_ignore_ascii_case(name))
                .ok_or_else(|| unknown(format!("has no parameter {name}")))?,
            None if position < parameters.len() => position,
            None => return Err(unknown("was given too many arguments".into())),
        };
        ensure!(given[position].replace(argument).is_none(), "{} is given twice", parameters[position].name);
    }
    Ok(given)
}
