/**
 * The values that instructions name. Each is one word, which the bundled model copies as one token. That model is
 * pretrained on these lists as they are: a scenario that needs other words keeps a list of its own.
 */

function words(text: string): readonly string[] {
  return text.trim().split(/\s+/);
}

export const PEOPLE = words(`
  Ana Ben Cleo Dev Eli Faye Gus Hana Ivan Jade Kai Lena Milo Nina Omar Pia Quinn Rosa Sam Tara Uma Vic Wren Xena
  Yuri Zoe Arlo Bea Cyrus Dina Enzo Freya
`);

export const ARTISTS = words(`
  Aurelo Brisk Cinder Drift Ember Fable Glimmer Halcyon Indigo Juniper Kestrel Lumen Mirage Nimbus Onyx Prism Quartz
  Ripple Solstice Tundra Umber Velvet Willow Xylo Yonder Zephyr Basalt Comet Dusk Flint Garnet Harbor
`);

export const FOLDERS = words(`
  work photos downloads desktop scans receipts invoices reports slides videos letters projects school recipes taxes
  travel backups designs contracts manuals forms maps papers budgets exports shared sketches lectures resumes bills
  fonts logs
`);

export const TOPICS = words(`
  lunch dinner rent coffee taxi pizza concert party gym hotel flight picnic movie brunch fuel parking museum camping
  wedding tennis karaoke bowling sushi yoga
`);

export const THINGS = words(`
  milk bread eggs soap stamps batteries apples rice candles towels paint tape flowers butter honey lemons pasta
  socks gloves pens cheese tea nails glue
`);

export const AMOUNTS: readonly number[] = [
  4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20, 22, 24, 25, 28, 30, 32, 35, 36, 40, 45, 48, 50, 55, 60, 65, 70, 75, 80,
  90,
];
