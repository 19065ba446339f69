/** Wider scenarios in the shop. */
import { CART, ORDERS, type Order, PRODUCT_IDS, PRODUCTS, type Product, WISHES } from '../../apps/shop';
import { PLACES } from '../../apps/supervisor';
import { TODOS, type Todo } from '../../apps/todo';
import { addDays, daysFromToday } from '../../calendar';
import { PAGE_SIZE } from '../../paging';
import { scenario } from '../../scenario';
import { THINGS } from '../../words';
import type { Row, World } from '../../world';
import { plantOrders, plantTodos } from './plant';
import { LISTS } from './words';

function cheapestFirst(products: readonly Row<Product>[], category: string): Row<Product>[] {
  return products.filter((product) => product.category === category).sort((a, b) => a.price - b.price);
}

function bestBuy(world: World, category: string, rating = 0): Row<Product> {
  return cheapestFirst(PRODUCTS.atStart(world), category).filter((own) => own.available && own.rating >= rating)[0];
}

export const orderCheapest = scenario({
  name: 'order-cheapest',
  difficulty: 3,
  loggedOut: true,
  draw: (dice) => ({
    category: dice.pick(THINGS),
    quantity: dice.integer(2, 6),
    rating: dice.pick([3, 3.5, 4]),
    place: dice.pick(PLACES),
  }),
  wordings: ({ category, quantity, rating, place }) => [
    `Order ${quantity} of the cheapest "${category}" product that is in stock and rated ${rating} or more, to my ${place} address. Use any card that works.`,
    `Buy "${category}" for my ${place} address, quantity ${quantity}: the lowest price in stock with a rating of at least ${rating}. Any valid card will do.`,
    `Among available "${category}" products rated at least ${rating}, pick the cheapest and have ${quantity} shipped to my ${place} address. Pay with a card that has not expired.`,
  ],
  arrange(world, { category, rating }, dice): void {
    const misses = [
      { available: false, rating: 5 },
      { available: true, rating: rating - 0.5 },
    ];
    const hits = [
      { available: true, rating },
      { available: true, rating: 4.8 },
    ];
    const [first, last] = dice.sample(misses, 2);
    const fields = dice.chance(0.5) ? [first, last, ...hits] : [first, ...hits, last];
    for (const [index, { id }] of cheapestFirst(PRODUCTS.rows(world), category).entries())
      PRODUCTS.update(world, id, fields[index]);
  },
  program: ({ category, quantity, rating, place }, { call }) => [
    `const fit = ${call('search_products', { category })}.filter((p) => p.available && p.rating >= ${rating})`,
    'const [best] = fit.sort((a, b) => a.price - b.price)',
    `const { today } = ${call('show_profile')}`,
    `const card = ${call('list_cards')}.find((c) => c.expires >= today)`,
    call('add_to_cart', { id: 'best.id', quantity }),
    call('place_order', { address: place, card: 'card.id' }),
  ],
  goals(review, { category, quantity, rating, place }): void {
    const product = bestBuy(review.world, category, rating).id;
    review.added('the order is placed', ORDERS, { status: 'placed' }, { product, quantity, address: place });
  },
});

export const shopForList = scenario({
  name: 'shop-for-list',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ list: dice.pick(LISTS) }),
  wordings: ({ list }) => [
    `Each open to-do on "${list}" names a category in the shop. Put one of its cheapest product in stock in my cart, and mark the to-do done. Do not order yet.`,
    `Fill my cart from the open to-dos on the list "${list}": for each, one of the cheapest available product of that kind. Close those to-dos, but place no order.`,
    `Shop for the unfinished to-dos on "${list}" without checking out. Add the lowest-priced match in stock to the cart once, then check the to-do off.`,
    `The to-do list "${list}" is my shopping list. For every open item, add one of the cheapest in-stock product to the cart and close the item. Leave the ordering to me.`,
  ],
  arrange(world, { list }, dice): void {
    TODOS.removeAll(world, (todo) => todo.list === list);
    const things = dice.sample(THINGS, 12);
    plantTodos(
      world,
      dice,
      things.map((title, index) => ({ title, list, done: index < 2 })),
    );
    for (const thing of things) dice.pick(cheapestFirst(PRODUCTS.rows(world), thing)).available = true;
  },
  program: ({ list }, { call, all, has }) => [
    `for (const t of ${all('search_todos', { list, done: 'false' })}) {`,
    `  const stocked = ${call('search_products', { category: 't.title' })}.filter((p) => p.available)`,
    `  ${call('add_to_cart', { id: 'stocked.sort((a, b) => a.price - b.price)[0].id' })}`,
    `  ${has('close_todo') ? call('close_todo', { id: 't.id' }) : call('mark_todo', { id: 't.id', done: 'true' })}`,
    '}',
  ],
  goals(review, { list }): void {
    const open = (todo: Todo): boolean => todo.list === list && !todo.done;
    for (const { title } of TODOS.atStart(review.world).filter(open)) {
      review.added(`the cart has ${title}`, CART, { product: bestBuy(review.world, title).id }, { quantity: 1 });
    }
    review.changed('the to-dos are done', TODOS, open, () => ({ done: true }));
  },
});

export const wishesToCart = scenario({
  name: 'wishes-to-cart',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ price: dice.integer(15, 45) }),
  wordings: ({ price }) => [
    `Move each product on my wish list that is in stock and costs under ${price} to my cart, one of each.`,
    `Put one of every available wish list product cheaper than ${price} in the cart, and take it off the wish list.`,
    `Whatever on my wish list is in stock for less than ${price} should leave the list and go in the cart, once.`,
  ],
  arrange(world, { price }, dice): void {
    WISHES.removeAll(world, () => true);
    const ids = dice.sample(PRODUCT_IDS, PAGE_SIZE + 5);
    for (const product of ids) WISHES.add(world, { product });
    const [cheap, dear, gone] = ids.toReversed();
    PRODUCTS.update(world, cheap, { price: price - 1, available: true });
    PRODUCTS.update(world, dear, { price, available: true });
    PRODUCTS.update(world, gone, { price: price - 2, available: false });
  },
  program: ({ price }, { call, all }) => [
    `for (const p of ${all('show_wishlist')}.filter((p) => p.available && p.price < ${price})) {`,
    `  ${call('add_to_cart', { id: 'p.id' })}`,
    `  ${call('remove_from_wishlist', { id: 'p.id' })}`,
    '}',
  ],
  goals(review, { price }): void {
    const cheap = PRODUCTS.atStart(review.world).flatMap((own) => (own.available && own.price < price ? [own.id] : []));
    const moved = WISHES.atStart(review.world).flatMap(({ product }) => (cheap.includes(product) ? [product] : []));
    for (const product of moved) review.added(`product ${product} is in the cart`, CART, { product }, { quantity: 1 });
    review.removed('they are off the wish list', WISHES, ({ product }) => moved.includes(product));
  },
});

export const undoOrders = scenario({
  name: 'undo-orders',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ place: dice.pick(PLACES), since: daysFromToday(-dice.integer(10, 40)) }),
  wordings: ({ place, since }) => [
    `Undo my orders to the ${place} address dated ${since} or later: return the delivered ones, and cancel those on their way.`,
    `I want nothing that I ordered to my ${place} address from ${since} on. Cancel what has not arrived and return what has.`,
    `Cancel or return, whichever is possible, each shop order for my ${place} address made on or after ${since}.`,
  ],
  arrange(world, { place, since }, dice): void {
    const order = (status: string, days: number): Partial<Order> => ({
      address: place,
      status,
      date: addDays(since, days),
    });
    plantOrders(world, dice, [
      order('delivered', 0),
      order('delivered', -1),
      order('returned', 2),
      ...dice.many(1, 3, (own) => order('placed', own.integer(3, 9))),
      { ...order('placed', 5), address: dice.pickOther<string>(PLACES, place) },
    ]);
  },
  program: ({ place, since }, { call, all }) => [
    `for (const o of ${all('list_orders', { since })}.filter((o) => o.address === ${place})) {`,
    `  if (o.status === "placed") ${call('cancel_order', { id: 'o.id' })}`,
    `  if (o.status === "delivered") ${call('return_order', { id: 'o.id' })}`,
    '}',
  ],
  goals(review, { place, since }): void {
    const unwanted =
      (status: string) =>
      (order: Order): boolean =>
        order.status === status && order.address === place && order.date >= since;
    review.changed('placed orders are cancelled', ORDERS, unwanted('placed'), () => ({ status: 'cancelled' }));
    review.changed('delivered orders are returned', ORDERS, unwanted('delivered'), () => ({ status: 'returned' }));
  },
});
