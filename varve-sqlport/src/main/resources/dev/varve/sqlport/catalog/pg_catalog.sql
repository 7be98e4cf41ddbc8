-- As much of PostgreSQL's catalog as the clients in the manual ask for. PgCatalog writes these into the query that names them.
-- A view may read the views before it, and a macro any view. Neither may call a macro. An object id is a hash of the name, so it stays the same.

create view pg_settings as select * from $pg_settings as s(name, setting);

create view pg_roles as
  select 10 as oid, $pg_user as rolname, false as rolsuper, true as rolinherit, false as rolcreaterole, false as rolcreatedb, true as rolcanlogin,
         false as rolreplication, -1 as rolconnlimit, null::timestamptz as rolvaliduntil, false as rolbypassrls;

create view pg_user as select $pg_user as usename, 10 as usesysid, false as usecreatedb, false as usesuper;

create view pg_database as
  select 1 as oid, 'varve' as datname, 10 as datdba, 6 as encoding, 'C' as datcollate, 'C.UTF-8' as datctype, false as datistemplate,
         true as datallowconn, -1 as datconnlimit, 0 as dattablespace, null::text[] as datacl;

create view pg_namespace as
  select (100000 + hash(schema_name) % 2000000000)::int as oid, schema_name as nspname, 10 as nspowner, null::text[] as nspacl
  from information_schema.schemata
  union all select 11, 'pg_catalog', 10, null;

-- A table is visible if its name without a schema may mean it.
create view pg_listed as
  select (100000 + hash(table_schema || '.' || table_name) % 2000000000)::int as oid, table_schema, table_name, table_type, table_comment,
         case when len($pg_path) = 0
              then table_schema = 'default' or not bool_or(table_schema = 'default') over (partition by table_name)
              else coalesce(list_position($pg_path, table_schema) = min(list_position($pg_path, table_schema)) over (partition by table_name), false)
         end as visible
  from information_schema.tables;

create view pg_class as
  select oid, table_name as relname, (100000 + hash(table_schema) % 2000000000)::int as relnamespace, 0 as reltype, 0 as reloftype, 10 as relowner,
         0 as relam, 0 as relfilenode, 0 as reltablespace, 0 as relpages, -1::float as reltuples, 0 as reltoastrelid, false as relhasindex,
         false as relisshared, 'p' as relpersistence, if(table_type = 'VIEW', 'v', 'r') as relkind, 0 as relchecks, false as relhasrules,
         false as relhastriggers, false as relhassubclass, false as relrowsecurity, false as relforcerowsecurity, true as relispopulated,
         'd' as relreplident, false as relispartition, null::text[] as reloptions, null::text as relpartbound,
         '{' || $pg_user || '=r/' || $pg_user || '}' as relacl
  from pg_listed;

create view pg_tables as
  select table_schema as schemaname, table_name as tablename, $pg_user as tableowner from pg_listed where table_type <> 'VIEW';

-- A reader is not told how many rows a table has but by a query of it.
create view pg_stat_user_tables as
  select oid as relid, table_schema as schemaname, table_name as relname, 0::bigint as n_live_tup from pg_listed where table_type <> 'VIEW';

create view pg_views as
  select table_schema as schemaname, table_name as viewname, $pg_user as viewowner, null::text as definition from pg_listed where table_type = 'VIEW';

create view pg_sent_types as select * from $pg_types as t(oid, typname, typarray, typlen, typcategory, sql_name, engine_types);

create view pg_type as
  select oid, typname, 11 as typnamespace, 10 as typowner, typlen, 'b' as typtype, typcategory, true as typisdefined, ',' as typdelim,
         0 as typrelid, typelem, typarray, typinput, typreceive, 'p' as typstorage, false as typnotnull, 0 as typbasetype, -1 as typtypmod, 0 as typndims,
         0 as typcollation, null::text as typdefault
  from (select oid, typname, typlen, typcategory, 0 as typelem, typarray, typname || 'in' as typinput, 20000 + oid as typreceive from pg_sent_types
        union all select typarray, '_' || typname, -1, 'A', oid, 0, 'array_in', 2400 from pg_sent_types);

-- Npgsql knows an array by the name of the function that receives it.
create view pg_proc as
  select distinct typreceive as oid, if(typelem = 0, typname || 'recv', 'array_recv') as proname, 11 as pronamespace, 10 as proowner, 'f' as prokind,
         false as proretset, if(typelem = 0, oid, 2277) as prorettype, null::int[] as proargtypes, null::int[] as proallargtypes,
         null::text[] as proargmodes, null::text[] as proargnames, 12 as prolang
  from pg_type;

create view character_sets as
  select null::text as character_set_catalog, null::text as character_set_schema, 'UTF8' as character_set_name, 'UCS' as character_repertoire,
         'UTF8' as form_of_use, 'varve' as default_collate_catalog, null::text as default_collate_schema, null::text as default_collate_name;

create view pg_sent_columns as
  select c.*, (100000 + hash(table_schema || '.' || table_name) % 2000000000)::int as relid, t.oid as type_oid, t.typname, t.typlen, t.sql_name
  from information_schema.columns c
  left join (select unnest(list_distinct(engine_types)) as engine_type, oid from pg_sent_types) plain on plain.engine_type = c.data_type
  join pg_sent_types t on t.oid = coalesce(plain.oid, if(c.numeric_precision is null, 114, 1700));

-- This one stands in for information_schema.columns, whose types are DuckDB's.
create view columns as
  select * exclude (relid, type_oid, typname, typlen, sql_name)
           replace (sql_name as data_type, 'varve' as udt_catalog, 'pg_catalog' as udt_schema, typname as udt_name,
                    'NO' as is_identity, 'NEVER' as is_generated, 'NO' as is_updatable)
  from pg_sent_columns;

create view pg_attribute as
  select relid as attrelid, column_name as attname, type_oid as atttypid, -1 as attstattarget, typlen as attlen, ordinal_position as attnum,
         0 as attndims, coalesce(numeric_precision * 65536 + numeric_scale + 4, -1) as atttypmod, 'p' as attstorage, '' as attcompression,
         false as attnotnull, false as atthasdef, '' as attidentity, '' as attgenerated, false as attisdropped, true as attislocal,
         0 as attinhcount, 0 as attcollation, null::text[] as attoptions, null::text[] as attfdwoptions,
         '{' || $pg_user || '=r/' || $pg_user || '}' as attacl
  from pg_sent_columns;

create view pg_description as
  select oid as objoid, 1259 as classoid, 0 as objsubid, table_comment as description from pg_listed where table_comment is not null
  union all select relid, 1259, ordinal_position, column_comment from pg_sent_columns where column_comment is not null;

-- A lake has none of these things.
create view pg_am as
  select 0 as oid, '' as amname, '' as amtype where false;
create view pg_attrdef as
  select 0 as oid, 0 as adrelid, 0 as adnum, '' as adbin where false;
create view pg_collation as
  select 0 as oid, '' as collname, 0 as collnamespace where false;
create view pg_constraint as
  select 0 as oid, '' as conname, 0 as connamespace, '' as contype, false as condeferrable, false as condeferred, false as convalidated,
         0 as conrelid, 0 as contypid, 0 as conindid, 0 as conparentid, 0 as confrelid, '' as confupdtype, '' as confdeltype, '' as confmatchtype,
         false as connoinherit, [0] as conkey, [0] as confkey where false;
create view pg_depend as
  select 0 as classid, 0 as objid, 0 as objsubid, 0 as refclassid, 0 as refobjid, 0 as refobjsubid, '' as deptype where false;
create view pg_enum as
  select 0 as oid, 0 as enumtypid, 0 as enumsortorder, '' as enumlabel where false;
create view pg_extension as
  select 0 as oid, '' as extname, 0 as extnamespace, '' as extversion where false;
create view pg_index as
  select 0 as indexrelid, 0 as indrelid, 0 as indnatts, 0 as indnkeyatts, false as indisunique, false as indisprimary,
         false as indisclustered, false as indisvalid, false as indisreplident, [0] as indkey, [0] as indcollation, [0] as indclass,
         [0] as indoption, '' as indexprs, '' as indpred where false;
create view pg_inherits as
  select 0 as inhrelid, 0 as inhparent, 0 as inhseqno, false as inhdetachpending where false;
create view pg_indexes as
  select '' as schemaname, '' as tablename, '' as indexname, '' as tablespace, '' as indexdef where false;
create view pg_matviews as
  select '' as schemaname, '' as matviewname, '' as matviewowner, '' as definition where false;
create view pg_opclass as
  select 0 as oid, '' as opcname, false as opcdefault where false;
create view pg_policy as
  select 0 as oid, '' as polname, 0 as polrelid, '' as polcmd, false as polpermissive, [0] as polroles, '' as polqual,
         '' as polwithcheck where false;
create view pg_publication as
  select 0 as oid, '' as pubname, false as puballtables where false;
create view pg_publication_rel as
  select 0 as oid, 0 as prpubid, 0 as prrelid where false;
create view pg_range as
  select 0 as rngtypid, 0 as rngsubtype, 0 as rngmultitypid where false;
create view pg_rewrite as
  select 0 as oid, '' as rulename, 0 as ev_class, '' as ev_enabled where false;
create view pg_sequence as
  select 0 as seqrelid, 0 as seqstart, 0 as seqincrement, 0 as seqmax, 0 as seqmin, 0 as seqcache, false as seqcycle where false;
create view pg_shdescription as
  select 0 as objoid, 0 as classoid, '' as description where false;
create view pg_statistic_ext as
  select 0 as oid, 0 as stxrelid, '' as stxname, 0 as stxnamespace, 0 as stxstattarget, [0] as stxkeys, [''] as stxkind where false;
create view pg_trigger as
  select 0 as oid, 0 as tgrelid, '' as tgname, 0 as tgfoid, 0 as tgtype, '' as tgenabled, false as tgisinternal, 0 as tgconstraint where false;
create view pg_tablespace as
  select 0 as oid, '' as spcname where false;

create macro version() as 'PostgreSQL ' || (select setting from pg_settings where name = 'server_version') || ', as Varve speaks it';
create macro current_user() as $pg_user;
create macro session_user() as $pg_user;
create macro current_role() as $pg_user;
create macro current_catalog() as 'varve';
create macro current_database() as 'varve';
create macro current_schema() as coalesce($pg_path[1], 'default');
create macro current_schemas(implicit) as list_concat(if(implicit, ['pg_catalog'], []), if(len($pg_path) = 0, ['default'], $pg_path));
create macro current_setting(wanted, missing_ok) as
  coalesce((select s$.setting from pg_settings s$ where lower(s$.name) = lower(wanted)),
           if(missing_ok, null, error('There is no setting ' || wanted || '.')));
-- asyncpg turns the compiler off while it reads the catalog. Any other setting must go through SET, which follows it or refuses.
create macro set_config(wanted, given) as if(wanted = 'jit', given, error('Use SET to change a setting.'));
create macro pg_advisory_unlock_all() as '';
create macro pg_backend_pid() as $pg_process;
create macro pg_is_in_recovery() as false;
create macro pg_encoding_to_char(any_encoding) as 'UTF8';
create macro pg_get_userbyid(any_role) as $pg_user;
-- The privilege is the last of two or three arguments. A reader may read whatever the catalog lists, and do nothing else.
create macro has_table_privilege(one, two, three) as
  lower(coalesce(three, two)::text) like '%select%' and (select count(*) > 0 from pg_listed l$
    where replace(if(three is null, one::text, two::text), '"', '') in (l$.oid::text, l$.table_schema || '.' || l$.table_name, if(l$.visible, l$.table_name, '')));
create macro has_any_column_privilege(one, two, three) as
  lower(coalesce(three, two)::text) like '%select%' and (select count(*) > 0 from pg_listed l$
    where replace(if(three is null, one::text, two::text), '"', '') in (l$.oid::text, l$.table_schema || '.' || l$.table_name, if(l$.visible, l$.table_name, '')));
create macro has_schema_privilege(one, two, three) as lower(coalesce(three, two)::text) like '%usage%';
create macro has_database_privilege(one, two, three) as lower(coalesce(three, two)::text) like '%connect%';
create macro pg_table_is_visible(id) as id in (select l$.oid from pg_listed l$ where l$.visible);
create macro to_regclass(wanted) as
  case when wanted::text in ('pg_class', 'pg_catalog.pg_class') then 1259
       else coalesce(try_cast(wanted as int), (select min(l$.oid) from pg_listed l$
                     where replace(wanted::text, '"', '') in (l$.table_schema || '.' || l$.table_name, if(l$.visible, l$.table_name, '')))) end;
create macro to_regtype(wanted) as (select min(t$.oid) from pg_sent_types t$ where wanted in (t$.typname, t$.sql_name));
create macro regclass_name(id) as (select min(l$.table_schema || '.' || l$.table_name) from pg_listed l$ where l$.oid = id);
create macro format_type(id, modifier) as
  (select min(t$.sql_name) from pg_sent_types t$ where t$.oid = id)
  || if(id = 1700 and modifier >= 4, '(' || (modifier - 4) // 65536 || ',' || (modifier - 4) % 65536 || ')', '');
create macro obj_description(id) as (select min(l$.table_comment) from pg_listed l$ where l$.oid = id);
create macro col_description(id, number) as
  (select min(c$.column_comment) from pg_sent_columns c$ where c$.relid = id and c$.ordinal_position = number);

-- The words that DuckDB reserves beyond the standard, which a tool must put in quotes.
create macro pg_get_keywords() as select unnest(
  ['analyse', 'analyze', 'anti', 'asof', 'describe', 'do', 'ilike', 'isnull', 'lambda', 'limit', 'notnull', 'offset', 'pivot', 'positional',
   'qualify', 'returning', 'semi', 'show', 'summarize', 'unpivot', 'variadic']) as word;
-- A view's query would name its inputs, which a reader need not be granted.
create macro pg_get_viewdef() as null::text;
create macro pg_get_constraintdef() as null::text;
create macro pg_get_expr() as null::text;
create macro pg_get_indexdef() as null::text;
create macro pg_get_partkeydef() as null::text;
create macro pg_get_ruledef() as null::text;
create macro pg_get_serial_sequence() as null::text;
create macro pg_get_statisticsobjdef_columns() as null::text;
create macro pg_get_function_result() as null::text;
create macro pg_get_function_arguments() as null::text;
create macro pg_relation_is_publishable() as false;
create macro pg_table_size() as null::bigint;
create macro pg_relation_size() as null::bigint;
create macro pg_total_relation_size() as null::bigint;
create macro _pg_expandarray(items) as {n: 1, x: items[1]};
create macro array_lower(items) as if(len(items) > 0, 1, null);
create macro array_upper(items) as nullif(len(items), 0);
create macro parse_ident(written) as
  list_transform(regexp_extract_all(written, '"(?:[^"]|"")*"|[^."\s]+'), lambda p$: if(p$[1] = '"', replace(p$[2:-2], '""', '"'), lower(p$)));
create macro json_build_object() as null::json;
