/** A catalogue, a cart, a wish list and orders. An order is of one product, and the stock never runs down. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { requireOneOf, requireRange } from '../refusals';
import { AMOUNTS, THINGS } from '../words';
import { type Row, Table, type World } from '../world';
import { CARDS, PLACES } from './supervisor';

export type Product = { name: string; category: string; price: number; rating: number; available: boolean };
export type CartLine = { product: number; quantity: number };
export type Wish = { product: number };
export type Order = CartLine & { total: number; address: string; card: number; status: string; date: string };

export const BRANDS = ['Acorn', 'Bluebird', 'Copper', 'Dunmore'] as const;

const STATUSES = ['placed', 'delivered', 'cancelled', 'returned'] as const;
const MAX_QUANTITY = 99;

/** Each brand makes each thing. No two products of a category cost the same. */
export const PRODUCTS = new Table<Product>('product', (dice) =>
  THINGS.flatMap((category) =>
    dice.sample(AMOUNTS, BRANDS.length).map((price, index) => ({
      name: `${BRANDS[index]} ${category}`,
      category,
      price,
      rating: dice.integer(20, 50) / 10,
      available: dice.chance(0.8),
    })),
  ),
);

export const PRODUCT_IDS: readonly number[] = Array.from({ length: THINGS.length * BRANDS.length }, (_, i) => i + 1);

/** A delivered one, at the price of its day. */
export function drawOrder(dice: Dice): Order {
  const quantity = dice.integer(1, 3);
  return {
    product: dice.pick(PRODUCT_IDS),
    quantity,
    total: quantity * dice.pick(AMOUNTS),
    address: dice.pick(PLACES),
    card: dice.integer(1, 3),
    status: 'delivered',
    date: pastDate(dice, 180),
  };
}

export const CART = new Table<CartLine>('cart line', () => []);
export const WISHES = new Table<Wish>('wish', (dice) => dice.sample(PRODUCT_IDS, 3).map((product) => ({ product })));
export const ORDERS = new Table<Order>('order', (dice) => dice.many(22, 26, drawOrder));

const PRODUCT_ID = { type: 'integer', about: "The product's id.", synonyms: ['id', 'product', 'product_id'] } as const;
const ORDER_ID = { type: 'integer', about: "The order's id.", synonyms: ['id', 'order', 'order_id'] } as const;
const PRODUCT_FIELDS = '{ id, name, category, price, rating, available }';
const ORDER_FIELDS = '{ id, product, name, quantity, total, address, card, status, date }';

function availableProduct(world: World, id: number): Row<Product> {
  const product = PRODUCTS.get(world, id);
  if (!product.available) throw new ApiError(`product ${id} is out of stock.`);
  return product;
}

function withName(world: World, order: Row<Order>): Row<Order> & { name: string } {
  return { ...order, name: PRODUCTS.get(world, order.product).name };
}

function moveOrder(world: World, id: number, from: string, to: string): void {
  const { status } = ORDERS.get(world, id);
  if (status !== from) throw new ApiError(`order ${id} is ${status}. Only a ${from} order can be ${to}.`);
  ORDERS.update(world, id, { status: to });
}

export const shop = defineApp('shop', 'Products, a cart, a wish list and orders.', {
  login: loginTo('shop'),
  search_products: api({
    description: 'Find products.',
    parameters: {
      query: { type: 'string', about: 'Part of the name.', optional: true },
      category: { type: 'string', about: 'From list_categories.', optional: true },
      page: PAGE,
    },
    returns: `an array of ${PRODUCT_FIELDS}, where available means in stock`,
    run({ query, category, page }, { world }): Row<Product>[] {
      const found = PRODUCTS.rows(world).filter((own) => mentions(query, own.name) && equals(category, own.category));
      return pageOf(found, page);
    },
  }),
  list_categories: api({
    description: 'List the categories of products.',
    parameters: { page: PAGE },
    returns: 'an array of names',
    run: ({ page }, { world }) => pageOf([...new Set(PRODUCTS.rows(world).map(({ category }) => category))], page),
  }),
  show_product: api({
    description: 'Show one product.',
    parameters: { id: PRODUCT_ID },
    returns: PRODUCT_FIELDS,
    run: ({ id }, { world }) => PRODUCTS.get(world, id),
  }),
  show_cart: api({
    description: 'Show the whole cart.',
    parameters: {},
    returns: "an array of { product, name, price, quantity }, with the product's id",
    run: (_args, { world }) =>
      CART.rows(world).map(({ product, quantity }) => {
        const { name, price } = PRODUCTS.get(world, product);
        return { product, name, price, quantity };
      }),
  }),
  add_to_cart: api({
    description: 'Put a product in the cart, or more of it.',
    parameters: { id: PRODUCT_ID, quantity: { type: 'integer', about: 'How many. Left out, one.', optional: true } },
    run({ id, quantity = 1 }, { world }): undefined {
      requireRange('quantity', quantity, 1, MAX_QUANTITY);
      const line = CART.find(world, { product: availableProduct(world, id).id });
      if (line) {
        requireRange('quantity in the cart', line.quantity + quantity, 1, MAX_QUANTITY);
        CART.update(world, line.id, { quantity: line.quantity + quantity });
      } else CART.add(world, { product: id, quantity });
    },
  }),
  remove_from_cart: api({
    description: 'Take all of a product out of the cart.',
    parameters: { id: PRODUCT_ID },
    run({ id }, { world }): undefined {
      const line = CART.find(world, { product: id });
      if (!line) throw new ApiError(`product ${id} is not in the cart. See show_cart.`);
      CART.remove(world, line.id);
    },
  }),
  place_order: api({
    description: 'Buy everything in the cart, and empty it.',
    parameters: {
      address: {
        type: 'string',
        about: 'A label from supervisor.list_addresses.',
        synonyms: ['address', 'ship_to', 'destination'],
      },
      card: { type: 'integer', about: 'An id from supervisor.list_cards.' },
    },
    returns: 'the ids of the new orders, one for each product',
    run({ address, card }, { world }): number[] {
      requireOneOf('address', address, PLACES);
      if (CARDS.get(world, card).expires < TODAY)
        throw new ApiError(`card ${card} has expired. See supervisor.list_cards.`);
      const orders = CART.rows(world).map(({ product, quantity }): Order => {
        const total = quantity * availableProduct(world, product).price;
        return { product, quantity, total, address, card, status: 'placed', date: TODAY };
      });
      if (orders.length === 0) throw new ApiError('the cart is empty. See add_to_cart.');
      CART.removeAll(world, () => true);
      return orders.map((order) => ORDERS.add(world, order).id);
    },
  }),
  list_orders: api({
    description: 'List orders.',
    parameters: {
      status: { type: 'string', about: `One of ${STATUSES.join(', ')}.`, optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: `an array of ${ORDER_FIELDS}, with the product's id and name`,
    run({ status, since, until, page }, { world }): Row<Order>[] {
      requireOneOf('status', status, STATUSES);
      const found = ORDERS.rows(world).filter((own) => equals(status, own.status) && within(own.date, since, until));
      return pageOf(found, page).map((order) => withName(world, order));
    },
  }),
  show_order: api({
    description: 'Show one order.',
    parameters: { id: ORDER_ID },
    returns: `${ORDER_FIELDS}, with the product's id and name`,
    run: ({ id }, { world }) => withName(world, ORDERS.get(world, id)),
  }),
  cancel_order: api({
    description: 'Cancel an order that is placed but not delivered.',
    parameters: { id: ORDER_ID },
    run({ id }, { world }): undefined {
      moveOrder(world, id, 'placed', 'cancelled');
    },
  }),
  return_order: api({
    description: 'Send back a delivered order.',
    parameters: { id: ORDER_ID },
    run({ id }, { world }): undefined {
      moveOrder(world, id, 'delivered', 'returned');
    },
  }),
  show_wishlist: api({
    description: 'List the products on the wish list.',
    parameters: { page: PAGE },
    returns: `an array of ${PRODUCT_FIELDS}`,
    run: ({ page }, { world }) => pageOf(WISHES.rows(world), page).map(({ product }) => PRODUCTS.get(world, product)),
  }),
  add_to_wishlist: api({
    description: 'Put a product on the wish list.',
    parameters: { id: PRODUCT_ID },
    run({ id }, { world }): undefined {
      const wish = { product: PRODUCTS.get(world, id).id };
      if (!WISHES.find(world, wish)) WISHES.add(world, wish);
    },
  }),
  remove_from_wishlist: api({
    description: 'Take a product off the wish list.',
    parameters: { id: PRODUCT_ID },
    run({ id }, { world }): undefined {
      const wish = WISHES.find(world, { product: id });
      if (!wish) throw new ApiError(`product ${id} is not on the wish list. See show_wishlist.`);
      WISHES.remove(world, wish.id);
    },
  }),
});
