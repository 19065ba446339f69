/**
 * Writes the tutorial's tasks from templates. No two splits share a template, a person or a product.
 *
 *   node scripts/run-typescript.js experiments/make-inbox-tasks.ts > examples/inbox/tasks.csv
 */
import Papa from 'papaparse';
import { derive, shuffled } from '../src/core/seed';

/** `{other}` is a number that looks like an order's. It comes before the order in half of each split's templates. */
const SPLITS = {
  train: {
    count: 240,
    person: ['Ana Ruiz', 'Ben Okafor', 'Chen Wei', 'Dara Singh', 'Emil Novak', 'Fay Adler', 'Gus Moreau', 'Hana Sato'],
    product: ['kettle', 'lamp', 'desk', 'printer', 'bicycle', 'heater'],
    templates: [
      'Where is my {product}? I placed order {order} a month ago. Call me on extension {other}. {person}',
      'Customer number {other}. Please cancel order {order}. {person}',
      'Order {order} arrived, but the {product} (model {other}) is scratched.',
      'I paid invoice {other} twice. It was for order {order}. {person}',
      'Please send order {order} to my new address, {other} Mill Road. {person}',
      'The {product} with serial number {other} is faulty. It came with order no. {order}.',
      'About order #{order}: you charged me {other} kronor, which is too much.',
      'Ticket {other}. {person} asks whether order {order} can be delivered on Friday.',
      'Thank you for the {product}! My order was {order}, and my voucher code is {other}.',
      'From {person}, PO Box {other}. One {product} is missing from order {order}.',
      'Can I add a {product} to order {order}? Its item code is {other}.',
      'Parcel {other} never came. The order number is {order}. {person}',
    ],
  },
  dev: {
    count: 48,
    person: ['Ivan Petrov', 'Jo Lindgren', 'Kofi Mensah', 'Lena Vogt'],
    product: ['radio', 'sofa', 'blender'],
    templates: [
      'I would like a receipt for order {order}, paid with the card that ends in {other}. {person}',
      'Account {other}, {person}. Has order {order} been shipped?',
      'The {product} in order {order} is the wrong colour. I wanted shade {other}.',
      'Your driver left a note with the code {other}. Was that about my order, {order}?',
    ],
  },
  test: {
    count: 120,
    person: ['Marco Bellini', 'Nina Haddad', 'Omar Farouk', 'Priya Nair', 'Rosa Diaz'],
    product: ['camera', 'drill', 'toaster', 'monitor'],
    templates: [
      'Please hold order {order} until I am back. My postcode is {other}. {person}',
      'Case {other}: {person} has returned the {product} from order {order}.',
      'Re: order {order}. The manual of the {product} stops at section {other}.',
      'As member {other}, I should have had a discount on order number {order}.',
      'I am still waiting for a refund on order {order}, despite your letter {other}.',
      'Room {other} needs its {product} by Monday. We ordered it under number {order}. {person}',
      '{person} confirms that order {order} came in pallet {other}.',
      'Warranty {other} should cover the {product} that I bought in order {order}.',
    ],
  },
};

const rows = Object.entries(SPLITS).flatMap(([split, { count, templates, person, product }]) =>
  Array.from({ length: count }, (_, index) => {
    const draw = (what: string): number => derive(0, split, index, what);
    const number = (what: string): string => String(1000 + (draw(what) % 9000));
    const values: Record<string, string> = {
      order: number('order'),
      other: number('other'),
      person: shuffled(person, draw('person'))[0],
      product: shuffled(product, draw('product'))[0],
    };
    const text = templates[index % templates.length].replace(/\{(\w+)\}/g, (_, slot) => values[slot]);
    return { name: `scan${10 + (draw('name') % 90)}.txt`, text, order: values.order, split };
  }),
);
console.log(Papa.unparse(rows, { newline: '\n' }));
