import assert from 'node:assert';
import test from 'node:test';
import {total} from '../src/cart.js';

test('one price', () => assert.equal(total([5]), 5));
test('two prices', () => assert.equal(total([5, 7]), 12));
