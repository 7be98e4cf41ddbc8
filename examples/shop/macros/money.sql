-- Prices include tax.
create macro net(amount) as round(amount / (1 + $vat), 2);
