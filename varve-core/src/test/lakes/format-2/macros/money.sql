create macro gross(net) as net * (100 + $vat) // 100;
