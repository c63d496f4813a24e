//! Table-valued functions: one virtual table module that serves them all.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::mem::transmute;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, ffi};

use super::args::{Args, Origin};
use super::value::{Object, POINTER_TAG};
use super::{Value, called_by_sqlite};

/// A row function's result. A cell is computed only when the query reads it.
pub struct Rows {
    len: usize,
    give_cell: Box<GiveCell>,
    /// Where there are any, they are the rows.
    triples: Vec<[i64; 3]>,
}

type GiveCell = dyn Fn(usize, usize, &mut Context) -> rusqlite::Result<()>;

impl Rows {
    /// `cell` takes a row and a column.
    pub fn new(len: usize, cell: impl Fn(usize, usize) -> Value + 'static) -> Self {
        Self::fallible(len, move |row, column| Ok(cell(row, column)))
    }

    /// Rows of three whole numbers, by the shortest way to SQLite: `DocWord` takes millions of them.
    pub fn of_triples(triples: Vec<[i64; 3]>) -> Self {
        Self { len: triples.len(), triples, ..Self::default() }
    }

    /// For cells that stand in `source`, and go to SQLite with no copy of ours.
    pub fn borrowed<S: 'static>(
        len: usize,
        source: S,
        cell: impl for<'s> Fn(&'s S, usize, usize) -> ValueRef<'s> + 'static,
    ) -> Self {
        let give_cell = move |row, column, context: &mut Context| {
            let cell = called_by_sqlite(|| Ok(cell(&source, row, column)))?;
            context.set_result(&ToSqlOutput::Borrowed(cell))
        };
        Self { len, give_cell: Box::new(give_cell), triples: Vec::new() }
    }

    /// For cells that are read from the database of the function that `args` came to.
    pub fn reading(
        args: Args<'_>,
        len: usize,
        cell: impl Fn(&Connection, usize, usize) -> Result<Value> + 'static,
    ) -> Result<Self> {
        // SAFETY: the rows belong to a cursor, which SQLite closes before it closes the connection.
        // The wrapper does not own the handle, and finalises its statements when the rows are dropped.
        let connection = args.with_connection(|lent| Ok(unsafe { Connection::from_handle(lent.handle()) }?))?;
        Ok(Self::fallible(len, move |row, column| cell(&connection, row, column)))
    }

    fn fallible(len: usize, cell: impl Fn(usize, usize) -> Result<Value> + 'static) -> Self {
        let give_cell =
            move |row, column, context: &mut Context| called_by_sqlite(|| Ok(context.set_result(&cell(row, column)?)?));
        Self { len, give_cell: Box::new(give_cell), triples: Vec::new() }
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self::new(0, |_, _| Value::Null)
    }
}

impl<const COLUMNS: usize> FromIterator<[Value; COLUMNS]> for Rows {
    fn from_iter<I: IntoIterator<Item = [Value; COLUMNS]>>(rows: I) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self::new(rows.len(), move |row, column| rows[row][column].clone())
    }
}

type Call = dyn Fn(Args<'_>) -> Result<Rows> + Send + Sync;

pub(super) struct RowFunction {
    pub parameters: &'static str,
    pub columns: &'static str,
    pub call: Box<Call>,
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter_map(|entry| entry.split_whitespace().next())
}

impl RowFunction {
    pub fn register(self, connection: &Connection, name: &str) -> Result<()> {
        Ok(connection.create_module(name, &MODULE, Some(Arc::new(self)))?)
    }
}

// SAFETY: `Module` is `repr(transparent)` over `sqlite3_module`.
const RUSQLITES: ffi::sqlite3_module = unsafe { transmute(Module::<Table>::eponymous_only_module()) };
const MODULE: Module<Table> = unsafe { transmute(ffi::sqlite3_module { xColumn: Some(give_column), ..RUSQLITES }) };

/// Gives a triple's cell itself, which takes a tenth off the time to fill `DocWord`. rusqlite gives the others.
unsafe extern "C" fn give_column(
    cursor: *mut ffi::sqlite3_vtab_cursor,
    context: *mut ffi::sqlite3_context,
    column: c_int,
) -> c_int {
    // SAFETY: SQLite passes a cursor that `Table::open` made, and a context that is live.
    unsafe {
        let Cursor { rows, row, .. } = &*cursor.cast::<Cursor<'_>>();
        match rows.triples.get(*row).and_then(|triple| triple.get(column as usize)) {
            Some(&number) => {
                ffi::sqlite3_result_int64(context, number);
                ffi::SQLITE_OK
            }
            None => RUSQLITES.xColumn.map_or(ffi::SQLITE_MISUSE, |usual| usual(cursor, context, column)),
        }
    }
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    function: Arc<RowFunction>,
    column_count: usize,
    handle: *mut ffi::sqlite3,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl<'vtab> VTab<'vtab> for Table {
    type Aux = Arc<RowFunction>;
    type Cursor = Cursor<'vtab>;

    fn connect(
        connection: &mut VTabConnection,
        function: Option<&Self::Aux>,
        _: &[u8],
        _: &[u8],
        _: &[u8],
        _: &[&[u8]],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        let function = function.ok_or(rusqlite::Error::InvalidQuery)?.clone();
        let columns = names(function.columns).map(|name| format!("\"{name}\""));
        // The prefix keeps a parameter from shadowing a column of the user's own table.
        let parameters = names(function.parameters).map(|name| format!("\"arg_{name}\" HIDDEN"));
        let declared: Vec<_> = columns.chain(parameters).collect();
        let schema = CString::new(format!("CREATE TABLE x({})", declared.join(", ")))?;
        let table = Self {
            base: ffi::sqlite3_vtab::default(),
            column_count: names(function.columns).count(),
            function,
            // SAFETY: the handle is used only while SQLite runs a query on this table.
            handle: unsafe { connection.handle() },
        };
        Ok((Cow::Owned(schema), table))
    }

    /// The plan's number has a bit set for each parameter that the query gives.
    fn best_index(&self, plan: &mut IndexInfo) -> rusqlite::Result<bool> {
        let mut given = vec![None; names(self.function.parameters).count()];
        let mut wanted = 0;
        for (position, constraint) in plan.constraints().enumerate() {
            let parameter = usize::try_from(constraint.column() - self.column_count as c_int);
            if let (Ok(parameter), IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ) = (parameter, constraint.operator()) {
                wanted |= 1 << parameter;
                if constraint.is_usable() {
                    given[parameter] = Some(position);
                }
            }
        }
        if given.iter().flatten().count() < c_int::count_ones(wanted) as usize {
            return Ok(false);
        }
        for (argument, position) in (1..).zip(given.into_iter().flatten()) {
            let mut usage = plan.constraint_usage(position);
            usage.set_argv_index(argument);
            usage.set_omit(true);
        }
        let sorted_by = self.function.columns.split(',').position(|entry| entry.ends_with(" DESC"));
        let order: Vec<_> = plan.order_bys().map(|term| (term.column() as usize, term.is_order_by_desc())).collect();
        plan.set_order_by_consumed(sorted_by.is_some_and(|column| order == [(column, true)]));
        plan.set_idx_num(wanted);
        // Dear enough that the planner calls the function once, in the outer loop, where it can.
        plan.set_estimated_cost(1e9);
        plan.set_estimated_rows(100);
        Ok(true)
    }

    fn open(&'vtab mut self) -> rusqlite::Result<Cursor<'vtab>> {
        let base = ffi::sqlite3_vtab_cursor::default();
        Ok(Cursor { base, table: self, arguments: Vec::new(), rows: Rows::default(), row: 0 })
    }
}

#[repr(C)]
struct Cursor<'vtab> {
    base: ffi::sqlite3_vtab_cursor,
    table: &'vtab Table,
    arguments: Vec<Value>,
    rows: Rows,
    row: usize,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, given: c_int, _: Option<&str>, values: &Filters<'_>) -> rusqlite::Result<()> {
        self.arguments.clear();
        let parameters = (0..c_int::BITS as usize).filter(|bit| given >> bit & 1 == 1);
        for ((position, value), parameter) in values.iter().enumerate().zip(parameters) {
            self.arguments.resize(parameter, Value::Null);
            self.arguments.push(match value {
                // SAFETY: only `Value::to_sql` makes pointers with this tag.
                ValueRef::Null => unsafe { values.get_pointer::<Object>(position, POINTER_TAG) }
                    .map_or(Value::Null, |object| Value::Object(object.clone())),
                plain => plain.into(),
            });
        }
        let args = Args(Origin::Table(&self.arguments, self.table.handle));
        self.rows = called_by_sqlite(|| (self.table.function.call)(args))?;
        self.row = 0;
        Ok(())
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        self.row += 1;
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row >= self.rows.len
    }

    fn column(&self, context: &mut Context, column: c_int) -> rusqlite::Result<()> {
        let column = column as usize;
        match column.checked_sub(self.table.column_count) {
            None => (self.rows.give_cell)(self.row, column, context),
            Some(parameter) => context.set_result(self.arguments.get(parameter).unwrap_or(&Value::Null)),
        }
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(self.row as i64 + 1)
    }
}
