const { Client } = require("pg");

(async () => {
  const client = new Client();
  await client.connect();
  const show = async (query, ...values) => console.log(JSON.stringify((await client.query(query, values)).rows));
  await show("select count(*) from gold.orders where amount >= $1", 4.004);
  await show("select id, round(amount * $1, 3) as due from gold.orders where id = any($2) order by id", 1.19, [1, 3]);
  await show("select id from gold.orders where placed > $1", new Date("2020-06-30T22:30:00Z"));
  await client.end();
})();
