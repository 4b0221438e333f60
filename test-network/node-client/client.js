// Calls the contract with Hyperledger's Node client and nothing of ours, and prints the answer.
//
//   node client.js ADDRESS TLS_CA MSP_ID CERTIFICATE KEY FUNCTION ARGUMENT...
import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import grpc from '@grpc/grpc-js';
import { connect, hash, signers } from '@hyperledger/fabric-gateway';

const [address, tlsCA, mspId, certificate, key, name, ...args] = process.argv.slice(2);

const client = new grpc.Client(address, grpc.credentials.createSsl(readFileSync(tlsCA)), { 'grpc.enable_http_proxy': 0 });
const gateway = connect({
  client,
  identity: { mspId, credentials: readFileSync(certificate) },
  signer: signers.newPrivateKeySigner(createPrivateKey(readFileSync(key))),
  hash: hash.sha256,
});

try {
  const contract = gateway.getNetwork('catalog').getContract('catalogchain');
  const answer = name === 'ApplyJSON'
    ? await contract.submitTransaction(name, ...args)
    : await contract.evaluateTransaction(name, ...args);
  process.stdout.write(answer);
} catch (error) {
  // Why the contract refused is in the details, one for each endorser.
  console.error(error.message, ...(error.details ?? []).map((detail) => detail.message));
  process.exitCode = 1;
} finally {
  gateway.close();
  client.close();
}
