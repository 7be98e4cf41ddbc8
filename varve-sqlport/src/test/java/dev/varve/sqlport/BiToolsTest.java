package dev.varve.sqlport;

import static dev.varve.sqlport.Port.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tools that cannot be installed here ask of the catalog, in queries of our own. */
class BiToolsTest {
    @RegisterExtension
    final Port port = new Port();

    @Test
    void npgsqlLearnsTheTypesAndResetsItsConnection() throws SQLException {
        Connection connection = port.hr().connect();

        assertThat(rows(connection, """
        select t.typname, case when receiver.proname = 'array_recv' then 'a' else t.typtype end, item.typname, t.typnotnull, (select rngtypid from pg_range where rngmultitypid = t.oid)
        from pg_type t join pg_namespace n on n.oid = t.typnamespace left join pg_proc receiver on receiver.oid = t.typreceive left join pg_type item on item.oid = t.typelem
        left join pg_class c on c.oid = t.typrelid left join pg_range on pg_range.rngtypid = t.oid where t.typname like '%int8' and rngsubtype is null order by t.oid""")).containsExactly("int8 b null f null", "_int8 a int8 f null");
        assertThat(
                        rows(
                                connection,
                                "select t.oid, enumlabel from pg_enum join pg_type t on t.oid = enumtypid order by oid, enumsortorder"))
                .isEmpty();
        assertThat(rows(connection, "select character_set_name from INFORMATION_SCHEMA.character_sets"))
                .containsExactly("UTF8");
        rows(
                connection,
                "SET SESSION AUTHORIZATION DEFAULT; RESET ALL; CLOSE ALL; UNLISTEN *; SELECT pg_advisory_unlock_all(); DISCARD SEQUENCES; DISCARD TEMP");
        assertThat(rows(
                        connection,
                        "select sum(cast(\"_\".\"id\" as decimal)) as \"a0\" from \"gold\".\"it\" \"_\" limit 1000001"))
                .containsExactly("5");
    }

    @Test
    void metabaseListsTheTablesThatItMayReadAndTheirFields() throws SQLException {
        Connection connection = port.hr().connect();

        assertThat(rows(connection, """
        select n.nspname, c.relname, d.description, nullif(s.n_live_tup, 0), has_schema_privilege(current_user, n.nspname, 'usage'),
               pg_catalog.has_any_column_privilege(current_user, '"' || n.nspname || '"."' || c.relname || '"', 'select'), has_table_privilege(c.oid, 'delete')
        from "pg_catalog"."pg_class" c join pg_catalog.pg_namespace n on c.relnamespace = n.oid left join "pg_stat_user_tables" s on s.schemaname = n.nspname and s.relname = c.relname
        left join pg_description d on d.objoid = c.oid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass where n.nspname !~ '^pg_' order by 1"""))
                .containsExactly("gold it null null t t f", "silver staff Who works where null t t f");
        assertThat(rows(connection, """
        select FORMAT('%s', "c"."udt_name"), c.is_identity <> 'NO', COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', CAST(c.table_schema AS TEXT), CAST(c.table_name AS TEXT)) AS REGCLASS) AS OID), c.ordinal_position)
        from "information_schema"."columns" c where c.table_name = 'staff' and c.column_name = 'name'""")).containsExactly("text f The department's");
        assertThat(rows(connection, "select true as \"_\" from \"silver\".\"staff\" where 1 <> 1 limit 0"))
                .isEmpty();
        assertThat(rows(connection, "select has_table_privilege('bronze.employees', 'select')"))
                .containsExactly("f");
    }

    @Test
    void dbeaverFindsSchemasTablesAndColumns() throws SQLException {
        Connection connection = port.hr().connect();

        assertThat(rows(connection, "select current_schema(), session_user")).containsExactly("default analysts");
        String schema = rows(
                        connection,
                        "select n.oid from pg_catalog.pg_namespace n left outer join pg_catalog.pg_description d on d.objoid = n.oid and d.classoid = 'pg_namespace'::regclass where nspname = 'silver'")
                .get(0);
        assertThat(rows(
                        connection,
                        "select c.oid, c.*, pg_catalog.pg_get_expr(c.relpartbound, c.oid) as bound, pg_catalog.pg_get_partkeydef(c.oid) as partitioning from pg_catalog.pg_class c where c.relnamespace = "
                                + schema))
                .singleElement()
                .asString()
                .contains("staff");
        assertThat(
                        rows(
                                connection,
                                "select a.*, pg_catalog.pg_get_expr(def.adbin, def.adrelid, true) from pg_catalog.pg_attribute a left join pg_catalog.pg_attrdef def on def.adrelid = a.attrelid left join pg_depend dep on dep.refobjid = a.attrelid where attname = 'name'"))
                .hasSize(1);
        assertThat(
                        rows(
                                connection,
                                "select r.rolname, s.description from pg_catalog.pg_roles r left join pg_catalog.pg_shdescription s on s.objoid = r.oid"))
                .containsExactly("analysts null");
    }

    @Test
    void grafanasBuilderFindsTablesAndColumns() throws SQLException {
        port.hr().story.rows("create table \"order\" as select 1 as \"Amount\"");
        Connection connection = port.granting("silver.*, order").connect();
        String path = "string_to_array(current_setting('search_path'), ',')";
        String isOnPath =
                "quote_ident(table_schema) in (select case when trim(part[n]) = '\"$user\"' then user else trim(part[n]) end from generate_series(array_lower(%s, 1), array_upper(%1$s, 1)) as n, %1$s part)"
                        .formatted(path);

        assertThat(rows(connection, "select current_setting('server_version_num')::int / 100"))
                .containsExactly("1400");
        assertThat(rows(
                        connection,
                        "select case when %s then '' else table_schema || '.' end || quote_ident(table_name) from information_schema.tables order by 1"
                                .formatted(isOnPath)))
                .containsExactly("\"order\"", "silver.staff");
        assertThat(
                        rows(
                                connection,
                                "select quote_ident(column_name), data_type from information_schema.columns where array_length(parse_ident('default.\"order\"'), 1) = 2 and table_name = (parse_ident('default.\"order\"'))[2]"))
                .containsExactly("\"Amount\" integer");
        assertThat(
                        rows(
                                connection,
                                "select floor(extract(epoch from _slice) / 86400) * 86400 as \"time\", count(*) from silver.staff where _slice between '2020-06-25T00:00:00Z' and '2020-06-26T00:00:00Z' group by 1"))
                .containsExactly("1593043200 3");
    }
}
