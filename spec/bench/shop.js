// node shop.js ORDERS FILE: saves the heap of a shop's server, at about 15 nodes an order.
// It has what such programs have: maps, parsed JSON, strings, closures and shared objects.
const v8 = require("node:v8");

const orderCount = Number(process.argv[2]);

let state = 1;
function draw(bound) {
  state = (state * 48271) % 2147483647;
  return state % bound;
}

function table(count, make) {
  return new Map(Array.from({ length: count }, (_, id) => [id, make(id)]));
}

const products = table(Math.ceil(orderCount / 10), (id) => ({
  id,
  name: `product ${id}`,
  price: draw(10000) / 100,
  tags: [`kind ${draw(50)}`, `maker ${draw(500)}`],
}));

const customers = table(Math.ceil(orderCount / 4), (id) => ({
  id,
  email: `customer${id}@example.com`,
  address: JSON.parse(`{"street":"${id} High Street","town":"town ${draw(2000)}"}`),
  orders: [],
}));

class Order {
  constructor(id) {
    this.id = id;
    this.customer = customers.get(draw(customers.size));
    this.placed = new Date(1e12 + 1000 * id);
    this.lines = Array.from({ length: 1 + draw(4) }, () => ({
      product: products.get(draw(products.size)),
      quantity: 1 + draw(5),
    }));
    this.payment = JSON.parse(`{"reference":"payment ${id}","amount":${draw(1e5) / 100}}`);
    this.cancel = () => orders.delete(id);
    this.customer.orders.push(this);
  }
}

const orders = table(orderCount, (id) => new Order(id));

globalThis.shop = { products, customers, orders };
v8.writeHeapSnapshot(process.argv[3]);
