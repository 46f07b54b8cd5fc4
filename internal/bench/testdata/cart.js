"use strict";

// All amounts are in cents.

const MAX_QUANTITY = 99;
const FREE_SHIPPING_FROM = 5000;
const SHIPPING_METHODS = ["standard", "express", "pickup"];

const TAX_RATES = {
  AT: 0.2,
  DE: 0.19,
  ES: 0.21,
  FR: 0.2,
  IT: 0.22,
  NL: 0.21,
};

const COUPONS = {
  WELCOME: { percent: 10, minimum: 0 },
  SPRING: { percent: 15, minimum: 4000 },
  FIVEOFF: { amount: 500, minimum: 2500 },
};

function createCart(country = "DE") {
  return {
    country,
    lines: [],
    coupon: null,
    shipping: "standard",
    giftWrap: false,
  };
}

function findLine(cart, productId) {
  return cart.lines.find((line) => line.product.id === productId);
}

function checkQuantity(quantity) {
  if (!Number.isInteger(quantity) || quantity < 1) {
    throw new RangeError("quantity must be a positive whole number");
  }
  if (quantity > MAX_QUANTITY) {
    throw new RangeError(`at most ${MAX_QUANTITY} of one product`);
  }
}

function addLine(cart, product, quantity = 1) {
  const line = findLine(cart, product.id);
  if (line) {
    checkQuantity(line.quantity + quantity);
    line.quantity += quantity;
    return line;
  }
  checkQuantity(quantity);
  const added = { product, quantity };
  cart.lines.push(added);
  return added;
}

function removeLine(cart, productId) {
  cart.lines = cart.lines.filter((line) => line.product.id !== productId);
}

function setQuantity(cart, productId, quantity) {
  if (quantity === 0) {
    removeLine(cart, productId);
    return;
  }
  const line = findLine(cart, productId);
  if (!line) {
    throw new Error(`product ${productId} is not in the cart`);
  }
  checkQuantity(quantity);
  line.quantity = quantity;
}

function itemCount(cart) {
  return cart.lines.reduce((count, line) => count + line.quantity, 0);
}

function weight(cart) {
  return cart.lines.reduce((grams, line) => grams + line.product.grams * line.quantity, 0);
}

function lineTotal(line) {
  return line.product.price * line.quantity;
}

function subtotal(cart) {
  return cart.lines.reduce((sum, line) => sum + lineTotal(line), 0);
}

function applyCoupon(cart, code) {
  const name = code.trim().toUpperCase();
  if (!COUPONS[name]) {
    throw new Error(`unknown coupon ${code}`);
  }
  cart.coupon = name;
}

function discount(cart) {
  const coupon = COUPONS[cart.coupon];
  if (!coupon || subtotal(cart) < coupon.minimum) {
    return 0;
  }
  if (coupon.amount) {
    return coupon.amount;
  }
  return Math.round((subtotal(cart) * coupon.percent) / 100);
}

function setShipping(cart, method) {
  if (!SHIPPING_METHODS.includes(method)) {
    throw new Error(`unknown shipping method ${method}`);
  }
  cart.shipping = method;
}

function shippingCost(cart) {
  if (cart.lines.length === 0 || cart.shipping === "pickup") {
    return 0;
  }
  if (cart.shipping === "express") {
    return 1299;
  }
  if (subtotal(cart) >= FREE_SHIPPING_FROM) {
    return 0;
  }
  return weight(cart) > 2000 ? 699 : 499;
}

function deliveryDays(cart) {
  if (cart.shipping === "pickup") {
    return 0;
  }
  const days = cart.shipping === "express" ? 1 : 3;
  return cart.country === "DE" ? days : days + 2;
}

function giftWrapCost(cart) {
  return cart.giftWrap ? 250 * itemCount(cart) : 0;
}

function netTotal(cart) {
  return subtotal(cart) - discount(cart) + shippingCost(cart) + giftWrapCost(cart);
}

function tax(cart) {
  const rate = TAX_RATES[cart.country] ?? 0;
  return Math.round(netTotal(cart) * rate);
}

function total(cart) {
  return netTotal(cart) + tax(cart);
}

function formatMoney(cents) {
  return `${(cents / 100).toFixed(2)} EUR`;
}

function receipt(cart) {
  const rows = cart.lines.map(
    (line) => `${line.quantity} x ${line.product.name}: ${formatMoney(lineTotal(line))}`,
  );
  if (discount(cart) > 0) {
    rows.push(`Coupon ${cart.coupon}: -${formatMoney(discount(cart))}`);
  }
  rows.push(`Shipping: ${formatMoney(shippingCost(cart))}`);
  rows.push(`Tax: ${formatMoney(tax(cart))}`);
  rows.push(`Total: ${formatMoney(total(cart))}`);
  return rows.join("\n");
}

function mergeCarts(saved, current) {
  for (const line of saved.lines) {
    if (!findLine(current, line.product.id)) {
      addLine(current, line.product, line.quantity);
    }
  }
  current.coupon ??= saved.coupon;
  return current;
}

module.exports = {
  createCart,
  addLine,
  removeLine,
  setQuantity,
  itemCount,
  subtotal,
  applyCoupon,
  discount,
  setShipping,
  shippingCost,
  deliveryDays,
  tax,
  total,
  receipt,
  mergeCarts,
};
